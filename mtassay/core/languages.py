"""Normalized language codes and language pairs."""

from dataclasses import dataclass

import langcodes

from mtassay.core.errors import InputError


def normalize_language_tag(code: str) -> str:
    """Return the standard BCP 47 form of `code`: `EN_us` becomes `en-US`, and `deu` becomes `de`."""
    code = code.strip().replace("_", "-")
    if not langcodes.tag_is_valid(code):
        raise InputError(f"'{code}' is not a language code. Use one such as en, de or pt-BR.")
    return langcodes.standardize_tag(code, macro=True)


def get_base_language(tag: str) -> str:
    """Return the language subtag of `tag`, without script or region."""
    return tag.split("-")[0].lower()


@dataclass(frozen=True)
class LanguagePair:
    source: str
    target: str

    @classmethod
    def parse(cls, text: str) -> LanguagePair:
        """Parse `text` of the form `en-de` or, with regions, `en-US:pt-BR`."""
        codes = text.split(":" if ":" in text else "-")
        if len(codes) != 2:
            raise InputError(f"'{text}' is not a language pair. Write en-de or, with regions, en-US:pt-BR.")
        return cls(normalize_language_tag(codes[0]), normalize_language_tag(codes[1]))

    def has_same_languages(self, other: LanguagePair) -> bool:
        return self.strip_regions() == other.strip_regions()

    def strip_regions(self) -> LanguagePair:
        return LanguagePair(get_base_language(self.source), get_base_language(self.target))

    def __str__(self) -> str:
        return f"{self.source}{':' if '-' in self.source + self.target else '-'}{self.target}"
