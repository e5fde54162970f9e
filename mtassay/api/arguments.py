"""Validate the API's arguments. Each `parse_` function raises an `InputError` that names `argument`."""

import os
import reprlib
from collections.abc import Iterable, Mapping, Set
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args, get_origin

from mtassay.core.errors import InputError

if TYPE_CHECKING:
    from mtassay.core.languages import LanguagePair

type PathArgument = str | os.PathLike[str]
# One name, or several.
type Names = str | Iterable[str] | None

_ACCEPTED_TYPES: dict[type, tuple[type, str]] = {
    bool: (bool, "True or False"),
    int: (Integral, "an integer"),
    float: (Real, "a number"),
    str: (str, "a string"),
}


def make_argument_error(argument: str, expected: str, value: object) -> InputError:
    is_scalar = value is None or isinstance(value, str | bytes | Real)
    actual = reprlib.repr(value) if is_scalar else f"a value of type {type(value).__name__}"
    return InputError(f"{argument} must be {expected}, not {actual}.")


def is_list_like(value: object) -> bool:
    """Return whether iterating over `value` yields its items in order. A DataFrame yields its column names."""
    is_excluded = isinstance(value, str | bytes | Mapping | Set) or hasattr(value, "columns")
    return isinstance(value, Iterable) and not is_excluded and getattr(value, "ndim", 1) > 0


def to_items(value: Any) -> list[Any]:
    """Return a list from one item, a collection of items, or None."""
    if value is None:
        return []
    return list(value) if is_list_like(value) or isinstance(value, Set) else [value]


def parse_list(argument: str, value: Any, expected: str) -> list[Any]:
    if not is_list_like(value):
        raise make_argument_error(argument, expected, value)
    return list(value)


def parse_value(argument: str, value: Any, value_type: Any) -> Any:
    """Return `value` as `value_type`, which is `bool`, `int`, `float`, `str` or a `Literal`."""
    if get_origin(value_type) is Literal:
        if not isinstance(value, str | int) or value not in (choices := get_args(value_type)):
            raise make_argument_error(argument, f"one of {', '.join(map(repr, get_args(value_type)))}", value)
        return choices[choices.index(value)]
    accepted_type, expected = _ACCEPTED_TYPES[value_type]
    if not isinstance(value, accepted_type) or (isinstance(value, bool) and value_type is not bool):
        raise make_argument_error(argument, expected, value)
    return value_type(value)


def parse_values(argument: str, value: Any, value_type: Any = str) -> tuple[Any, ...]:
    """Return a tuple of `value_type` from one value, a collection of values, or None."""
    return tuple(parse_value(argument, item, value_type) for item in to_items(value))


def parse_integer(argument: str, value: object, minimum: int) -> int:
    if (number := parse_value(argument, value, int)) < minimum:
        raise make_argument_error(argument, f"at least {minimum}", value)
    return number


def parse_replace(value: object) -> bool:
    """Reject any other truthy value, such as "no", because replacing is destructive."""
    return parse_value("replace", value, bool)


def parse_mapping(argument: str, value: Any, expected: str) -> dict[str, Any]:
    """Return a dict with string keys from a mapping, the columns of a DataFrame, or None."""
    if value is None:
        return {}
    if not isinstance(value, Mapping) and not hasattr(value, "columns"):
        raise make_argument_error(argument, expected, value)
    items = [(parse_value(f"Each key of {argument}", key, str), item) for key, item in value.items()]
    if len(dict(items)) < len(items):
        raise InputError(f"{argument} has two columns with the same name.")
    return dict(items)


def parse_string_mapping(argument: str, value: object) -> dict[str, str]:
    mapping = parse_mapping(argument, value, "a dict of strings")
    return {key: parse_value(f"{argument}[{key!r}]", item, str) for key, item in mapping.items()}


def parse_path(argument: str, value: object) -> Path:
    if not isinstance(value, str | os.PathLike) or value == "" or "\0" in str(value):
        raise make_argument_error(argument, "a path", value)
    return Path(value)


def parse_optional_path(argument: str, value: object) -> Path | None:
    return None if value is None else parse_path(argument, value)


def parse_paths(argument: str, value: Any) -> list[Path]:
    return [parse_path(argument, item) for item in to_items(value)]


def parse_pair(value: object) -> LanguagePair:
    from mtassay.core.languages import LanguagePair

    if not isinstance(value, str):
        raise make_argument_error("pair", "a string such as 'en-de'", value)
    try:
        return LanguagePair.parse(value)
    except InputError as error:
        raise InputError(f"pair: {error}") from None


def parse_optional_pair(value: object) -> LanguagePair | None:
    return None if value is None else parse_pair(value)
