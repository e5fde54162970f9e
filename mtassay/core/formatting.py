"""Format lists, counts and labels for use in sentences."""

import unicodedata
from collections.abc import Iterable, Sequence


def format_list(names: Sequence[str], max_items: int = 5) -> str:
    """Join `names` as `A`, `A and B` or `A, B and C`. Beyond `max_items`, the last item is a count of the remainder."""
    if len(names) > max_items:
        names = [*names[: max_items - 1], f"{len(names) - max_items + 1} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def format_model_suffix(rater_is_model: Iterable[bool]) -> str:
    """Return the suffix that marks a label as model-labelled. `rater_is_model` has one value for each rater."""
    distinct_values = set(rater_is_model)
    if True not in distinct_values:
        return ""
    return " (partly model-labelled)" if False in distinct_values else " (model-labelled)"


def truncate_middle(name: str, max_length: int) -> str:
    """Truncate `name` to `max_length` in the middle, because the names of an engine's versions differ at the end."""
    if len(name) <= max_length:
        return name
    if max_length < 1:
        return ""
    prefix_length, suffix_length = max_length // 2, (max_length - 1) // 2
    return f"{name[:prefix_length]}…{name[len(name) - suffix_length :]}"


def isolate_bidi_text(name: str) -> str:
    """Wrap a right-to-left `name` in Unicode bidi isolates so that it cannot reorder the surrounding words."""
    has_rtl_letters = any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in name)
    return f"\u2068{name}\u2069" if has_rtl_letters else name


def is_right_to_left(text: str) -> bool:
    """Return whether the first strongly directional character of `text` is right-to-left, as browsers decide it."""
    return next(
        (bidi_class != "L" for bidi_class in map(unicodedata.bidirectional, text) if bidi_class in ("L", "R", "AL")),
        False,
    )
