"""A campaign kind as a plugin would define it, with a control of its own: the rater types a letter grade."""

from mtassay.annotation.controls import AnswerColumn, Control
from mtassay.annotation.judgments import build_rating, load_ratings
from mtassay.annotation.protocol import AnnotationTask, SetupFields
from mtassay.annotation.questions import Passage, Question
from mtassay.annotation.sampling import sample_translations
from mtassay.core.errors import InputError
from mtassay.measures.criteria import Rubric

GRADE = Rubric("grade", "Which grade does the translation get?", 0, 2)
LETTERS = ("C", "B", "A")


class GradeField(Control):
    columns = (AnswerColumn("Grade"),)
    script = """function createControls({ letter }, panel) {
      const field = panel.createElement("input", { ariaLabel: "Grade", defaultValue: letter ?? "" });
      return [field, panel.createButton("", "Save the grade", "", () => panel.sendResponse(field.value))];
    }"""

    def build_component_data(self, answer):
        return {"letter": None if answer is None else LETTERS[int(answer)]}

    def parse_response(self, response):
        if response not in LETTERS:
            raise InputError(f"The grade is A, B or C, and not {response!r}.")
        return LETTERS.index(response)

    def read_cells(self, cells):
        return cells[0] or None

    def format_cells(self, answer):
        return [LETTERS[int(answer)]]

    def build_guide_lines(self):
        return ["A is the best grade."]


class GradeTask(AnnotationTask):
    label = "Letter grades"
    description = "Raters grade each translation."
    ratings_tab = "scores"
    setup_fields = SetupFields(size_label="Segments to grade", accepts_references=False)
    rubrics = (GRADE,)

    def sample_items(self, context, plan):
        return sample_translations(context, plan, [GRADE.name])

    def build_question(self, assignment, rubrics_by_name):
        item = assignment.item
        return Question(GRADE.question, item.source, (Passage("Output", item.first_text),), GradeField())

    def build_judgments(self, item, rater, answer):
        return [build_rating(item, rater, answer)]

    def load_answers(self, db, campaign_id, raters):
        return load_ratings(db, campaign_id, raters)


TASK = GradeTask()
