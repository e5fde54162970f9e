"""The summary that an import reports to the user."""

from dataclasses import dataclass, field


@dataclass
class ImportSummary:
    """The changes that an import made. `warnings` describes the possible problems that it detected."""

    testset: str
    segment_count: int = 0
    added: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def format_sentences(self) -> list[str]:
        names_by_change = {"Added": self.added, "Replaced": self.replaced, "Unchanged": self.unchanged}
        changes = [f"{change_type}: {', '.join(names)}." for change_type, names in names_by_change.items() if names]
        return [f"The test set '{self.testset}' has {self.segment_count:,} segments.", *changes]

    def add_archive_note(self, archived_count: int, system_name: str) -> None:
        if archived_count:
            self.notes.append(
                f"{archived_count:,} judgments of {system_name}'s earlier text no longer count. "
                "They are kept, with that text, in the view set_aside_judgments."
            )
