"""QA checks, which detect defects in an output that a metric score would hide."""

from typing import TYPE_CHECKING

from mtassay.core.registry import Registry

if TYPE_CHECKING:
    from mtassay.measures.qa.check import QaCheck

QA_CHECKS: Registry[QaCheck] = Registry(
    "qa_checks",
    {
        "wrong_language": "mtassay.measures.qa.language:WRONG_LANGUAGE",
        "shifted": "mtassay.measures.qa.line_shift:SHIFTED",
        "empty": "mtassay.measures.qa.untranslated:EMPTY",
        "copied": "mtassay.measures.qa.untranslated:COPIED",
        "number": "mtassay.measures.qa.non_translatables:NUMBER",
        "url": "mtassay.measures.qa.non_translatables:URL",
        "placeholder": "mtassay.measures.qa.non_translatables:PLACEHOLDER",
    },
)
