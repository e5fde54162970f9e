"""The check for an output in the wrong language."""

from collections import Counter
from collections.abc import Iterator, Sequence

from mtassay.core.languages import get_base_language
from mtassay.measures.qa.check import Finding, QaCheck, QaContext, QaOutput, ReferencePolicy, Severity
from mtassay.measures.text.identification import can_identify, detect_language

# Language identification cannot reliably distinguish the languages within one of these groups.
_SIMILAR_LANGUAGE_GROUPS = ("hr sr bs", "no nb nn", "id ms", "zh yue wuu", "ar ary arz", "tl fil")
_MAX_LANGUAGE_BLOCKS, _BLOCK_CHARACTERS = 40, 300
_MIN_WRONG_FRACTION = 0.3


class WrongLanguageCheck(QaCheck):
    name = "wrong_language"
    severity: Severity = "critical"
    reference_policy = ReferencePolicy.REPORT

    def check_output(self, output: QaOutput) -> Iterator[tuple[int | None, Finding]]:
        accepted_languages = output.context.get_or_compute(_find_accepted_languages)
        detected_languages = _detect_block_languages(output.lines) if accepted_languages else []
        wrong_languages = [language for language in detected_languages if language not in accepted_languages]
        if detected_languages and len(wrong_languages) >= _MIN_WRONG_FRACTION * len(detected_languages):
            language = Counter(wrong_languages).most_common(1)[0][0]
            fraction, target = len(wrong_languages) / len(detected_languages), output.context.pair.target
            yield None, Finding(f"{fraction:.0%} of the passages tried read as '{language}', not '{target}'.")


def _find_accepted_languages(context: QaContext) -> set[str]:
    """Return the languages that a correct output may be identified as, or none if they are unknown.

    For a target language that the identifier lacks, they are those that the references are identified as.
    """
    languages = {target := get_base_language(context.pair.target)}
    if not can_identify(target):
        languages.update(*map(_detect_block_languages, context.list_reference_lines()))
        if len(languages) == 1:
            return set()
    return languages.union(*(group for group in map(str.split, _SIMILAR_LANGUAGE_GROUPS) if languages & set(group)))


def _detect_block_languages(lines: Sequence[str | None]) -> list[str]:
    """Return the languages of text blocks sampled evenly from `lines`. Single segments are too short to identify."""
    text = " ".join(filter(None, lines))
    block_count = min(_MAX_LANGUAGE_BLOCKS, max(len(text) // _BLOCK_CHARACTERS, 1 if len(text) >= 100 else 0))
    starts = (len(text) * block // block_count for block in range(block_count))
    return list(filter(None, (detect_language(text[start : start + _BLOCK_CHARACTERS]) for start in starts)))


WRONG_LANGUAGE = WrongLanguageCheck()
