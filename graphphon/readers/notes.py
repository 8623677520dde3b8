"""What an import has to tell: the files it could not read, and what it made of the rest."""

import os
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NoReturn

from graphphon.errors import InputError, counted, listing


@dataclass
class Notes:
    problems: dict[str, str] = field(default_factory=dict)
    remarks: dict[tuple[str, str], list[str]] = field(default_factory=lambda: defaultdict(list))

    def remark(self, noun: str, what: str, example: str) -> None:
        """Note one case, to be reported as "3 {noun}s {what}: a, b and c"."""
        self.remarks[noun, what].append(example)

    def lines(self, folder: str) -> list[str]:
        """Return the notes as sentences, with paths given from a folder."""
        remarks = [
            f"{counted(len(cases), noun)} {what}: {listing(dict.fromkeys(cases), most=4)}."
            for (noun, what), cases in self.remarks.items()
        ]
        skipped = [f"Skipped {path}: {why}" for path, why in self.problems.items()]
        return [line.replace(folder + os.sep, "") for line in (*remarks, *skipped)]

    def raise_problems(self, folder: str, *, can_skip: bool) -> NoReturn:
        lines = [f"  {os.path.relpath(path, folder)}: {why}" for path, why in self.problems.items()]
        way_out = ["Correct them, or import the rest with --skip-bad."] if can_skip else []
        heading = f"{counted(len(lines), 'file')} cannot be read, so nothing was imported:"
        raise InputError("\n".join([heading, *lines, *way_out]))
