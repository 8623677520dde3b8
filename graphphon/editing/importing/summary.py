"""What an import did, in the words that it ends with."""

from collections import Counter
from dataclasses import dataclass, field

from graphphon.errors import counted, listing


@dataclass(frozen=True)
class ImportSummary:
    """Counts of files by what became of them, and of nodes now in the store."""

    added: int
    updated: int
    unchanged: int
    nodes: dict[str, int]
    talkers: list[str]
    talker_rules: Counter[str]
    skipped: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def files(self) -> str:
        fates = {"new": self.added, "changed": self.updated, "unchanged": self.unchanged}
        fates["skipped"] = len(self.skipped)
        return ", ".join(f"{count:,} {fate}" for fate, count in fates.items() if count)

    def __str__(self) -> str:
        rules = f", found by {listing(self.talker_rules)}" if self.talker_rules else ""
        nouns = {"Recording": "recording", "Utterance": "utterance", "WordToken": "word token"}
        nouns |= {"Token": "token", "Landmark": "landmark", "Annotation": "annotation"}
        held = [
            counted(self.nodes[n], noun)
            for n, noun in nouns.items()
            if self.nodes[n] or n == "Token"
        ]
        return "\n".join(
            [
                f"Files: {self.files}.",
                f"{counted(len(self.talkers), 'talker')}{rules}: {listing(self.talkers)}.",
                f"The store holds {listing(held)}.",
                *self.notes,
            ]
        )
