"""Compound splitting, so that the alignment of `Umweltschutz` can be learned from `Umwelt` and `Schutz`."""

import numpy as np

from mtassay.measures.alignment.units import AlignmentUnits
from mtassay.measures.arrays import compute_offsets, get_run_positions
from mtassay.measures.text.lexicon import Lexicon, get_lexicon

_MIN_ZIPF_MARGIN = 0.5  # a compound is split only if it is this much rarer than its parts
_LEXICALIZED_ZIPF = 4.0  # a compound at or above this frequency is lexicalized and is not split


def split_compounds(text: AlignmentUnits, language: str) -> AlignmentUnits:
    """Return `text` with its compounds split into parts. Each part keeps the span of the entire compound."""
    language_lexicon = get_lexicon(language)
    if not language_lexicon.has_compounds or not text.forms:
        return text
    parts = [_split_compound(form, language_lexicon) for form in text.forms]
    id_by_form: dict[str, int] = {}
    part_ids = np.array(
        [id_by_form.setdefault(part, len(id_by_form)) for form_parts in parts for part in form_parts], np.int32
    )
    part_offsets = compute_offsets(list(map(len, parts)))
    part_counts = np.diff(part_offsets)[text.ids]
    ids, offsets = part_ids[get_run_positions(part_offsets, text.ids)], compute_offsets(part_counts)[text.offsets]
    return AlignmentUnits(
        list(id_by_form), ids, offsets, np.repeat(text.starts, part_counts), np.repeat(text.ends, part_counts)
    )


def _split_compound(form: str, lexicon: Lexicon) -> list[str]:
    if best_split := lexicon.get_best_split(form):
        part_zipf, modifier, split_position = best_split
        if lexicon.get_zipf(form) < min(part_zipf - _MIN_ZIPF_MARGIN, _LEXICALIZED_ZIPF):
            return _split_compound(modifier, lexicon) + _split_compound(form[split_position:], lexicon)
    return [form]
