"""The registry of campaign kinds, with one module for each. Listing the names imports none of them."""

from typing import TYPE_CHECKING

from mtassay.core.errors import InputError
from mtassay.core.registry import Registry

if TYPE_CHECKING:
    from mtassay.annotation.protocol import AnnotationTask

# Campaigns store these names, so they never change.
TASKS: Registry[AnnotationTask] = Registry(
    "annotation_tasks",
    {
        "scale": "mtassay.annotation.tasks.scale:TASK",
        "errors": "mtassay.annotation.tasks.errors:TASK",
        "preference": "mtassay.annotation.tasks.preference:TASK",
        "edits": "mtassay.annotation.tasks.edits:TASK",
    },
)


def get_task(kind: str) -> AnnotationTask:
    """Return the task that is registered as `kind`. A stored campaign's kind can belong to a removed plugin."""
    if kind not in TASKS:
        raise InputError(f"The campaign kind '{kind}' is not installed. The installed kinds are: {', '.join(TASKS)}.")
    return TASKS[kind]
