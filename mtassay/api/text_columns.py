"""Validate parallel lists of texts, and build an import batch from them."""

import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from mtassay.api.arguments import is_list_like, make_argument_error, parse_list, parse_mapping
from mtassay.core.errors import InputError

if TYPE_CHECKING:
    from mtassay.ingest.records import SystemRecord

# One text for each segment: a list, a tuple, a Series or an array.
type Texts = Iterable[str]

_SURROGATE = re.compile("[\ud800-\udfff]")


class TextColumns:
    """Parses the list arguments of one call, which must all have the same length. With `allow_missing`, None and NaN
    are accepted in translations, and become None.
    """

    def __init__(self, allow_missing: bool = False) -> None:
        self.allow_missing = allow_missing
        self.segment_count = 0
        self._first_argument = ""

    def parse_texts(self, argument: str, value: object, allow_missing: bool = False) -> list[Any]:
        from mtassay.ingest.parsers.decoding import MAX_SEGMENT_LENGTH

        texts = parse_list(argument, value, "a list of strings, one for each segment")
        for index, text in enumerate(texts):
            if not isinstance(text, str):
                if not (allow_missing and _is_missing(text)):
                    raise make_argument_error(f"{argument}[{index}]", "a string", text)
                texts[index] = None
            elif len(text) > MAX_SEGMENT_LENGTH:
                raise InputError(f"{argument}[{index}] is over the limit of {MAX_SEGMENT_LENGTH:,} characters.")
            elif _SURROGATE.search(text):
                raise InputError(f"{argument}[{index}] has a surrogate code point. Check how it was decoded.")
            else:
                texts[index] = str(text)  # NumPy has a subclass
        self.check_length(argument, len(texts))
        return texts

    def parse_references(self, value: object) -> list[list[str]]:
        """Parse references in sacrebleu's layout: one list of all segments for each reference."""
        references = parse_list("references", value, "a list of references, each a list of strings")
        if not references:
            raise InputError("references is empty. Pass at least one list of strings, as in [reference].")
        if isinstance(references[0], str):
            raise InputError("references must be a list of references, each a list of strings. Pass [reference].")
        references = [
            parse_list(f"references[{index}]", texts, "a list of strings") for index, texts in enumerate(references)
        ]
        if len(references) == self.segment_count != len(references[0]):
            raise InputError(
                f"references has {len(references):,} lists, one for each segment. It needs one list for each "
                "reference, with all segments. Transpose it with list(zip(*references))."
            )
        return [self.parse_texts(f"references[{index}]", texts) for index, texts in enumerate(references)]

    def parse_systems(self, argument: str, value: Mapping[str, Texts] | None, role: str) -> list[SystemRecord]:
        from mtassay.ingest.records import SystemRecord

        records = []
        for name, texts in parse_mapping(argument, value, "a dict from a name to a list of strings").items():
            origin = f"{argument}[{name!r}]"
            records.append(SystemRecord(name, self.parse_texts(origin, texts, self.allow_missing), origin, role))
        return records

    def parse_labels(self, argument: str, value: object) -> list[str | None] | None:
        """Parse an optional label for each segment. None, NaN and a blank string all mean no label."""
        from mtassay.ingest.records import validate_name

        if value is None:
            return None
        labels = self.parse_texts(argument, value, allow_missing=True)
        entity_type = argument.removesuffix("s")
        names = {label: validate_name(label, entity_type) for label in set(labels) if label and label.strip()}
        return list(map(names.get, labels))

    def check_length(self, argument: str, length: int) -> None:
        if not length:
            raise InputError(f"{argument} is empty. It needs at least one segment.")
        if not self.segment_count:
            self.segment_count, self._first_argument = length, argument
        elif length != self.segment_count:
            raise InputError(
                f"The length of {argument} is {length:,}, and that of {self._first_argument} is "
                f"{self.segment_count:,}. They must be equal."
            )


def _is_missing(value: object) -> bool:
    import pandas as pd

    return not is_list_like(value) and pd.isna(value)
