"""The Jinja environment. Every value is escaped unless it is `Markup`, which is what the templates return."""

from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

_ENVIRONMENT = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    optimized=False,  # constant folding takes longer than it saves
)


@cache
def load_macros(template_name: str) -> Any:
    """Return an object whose attributes are the macros of `template_name` in `templates/`."""
    return _ENVIRONMENT.get_template(template_name).module
