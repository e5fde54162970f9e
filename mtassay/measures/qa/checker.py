"""Run every registered QA check on the outputs of one test set."""

from collections.abc import Sequence

from mtassay.core.languages import LanguagePair
from mtassay.measures.metrics.metric import References
from mtassay.measures.qa import QA_CHECKS
from mtassay.measures.qa.check import QaContext, QaIssue, QaOutput, ReferencePolicy

_EXCUSING_POLICIES = (ReferencePolicy.EXCUSE, ReferencePolicy.EXCUSE_AND_REPORT)
_REPORTING_POLICIES = (ReferencePolicy.REPORT, ReferencePolicy.EXCUSE_AND_REPORT)


class QaChecker:
    def __init__(self, sources: Sequence[str], pair: LanguagePair, references: References | None) -> None:
        self._context = QaContext(sources, pair, references)
        reference_outputs = [QaOutput(self._context, lines, True) for lines in self._context.list_reference_lines()]
        self._excused_findings = {
            (check.name, index)
            for check in QA_CHECKS.values()
            if check.reference_policy in _EXCUSING_POLICIES
            for output in reference_outputs
            for index, _ in check.check_output(output)
        }

    def find_issues(self, lines: Sequence[str | None], is_reference: bool = False) -> list[QaIssue]:
        """Return the issues of the entire output first, and then those of each segment."""
        output = QaOutput(self._context, lines, is_reference)
        issues = [
            QaIssue(None if index is None else index + 1, check.name, check.severity, *finding)
            for check in QA_CHECKS.values()
            if not is_reference or check.reference_policy in _REPORTING_POLICIES
            for index, finding in check.check_output(output)
            if is_reference or (check.name, index) not in self._excused_findings
        ]
        return sorted(issues, key=lambda issue: issue.segment or 0)
