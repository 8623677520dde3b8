"""All that `check` finds: in the store, in its audio, and among its saved models."""

from dataclasses import dataclass, field

from graphphon.corpus.upkeep.audio import current_states
from graphphon.errors import counted, listing
from graphphon.store.checking import faults
from graphphon.store.snapshot import Snapshot


@dataclass(frozen=True)
class Checkup:
    """True if there are no `problems`. `notes` are no fault of the store's."""

    problems: list[str]
    notes: list[str] = field(default_factory=list)

    def __bool__(self) -> bool:
        return not self.problems

    def __repr__(self) -> str:
        verdict = ["The store and its audio are sound."] * bool(self)
        return "\n".join([*verdict, *self.problems, *self.notes])


def check(snapshot: Snapshot) -> Checkup:
    if problems := faults(snapshot):
        return Checkup(problems)
    audio = current_states(snapshot)
    for paths, fate, way_out in (
        (audio.missing, "missing", "Put it back, or find it with `graphphon relink`"),
        (
            audio.changed,
            "changed",
            "Put the original back, or import or measure again to accept it",
        ),
    ):
        if paths:
            files = f"{counted(len(paths), 'recording')}: {listing(paths.values(), most=20)}"
            problems.append(f"audio is {fate} for {files}. {way_out}.")
    results = snapshot.manifest.results.items()
    return Checkup(problems, [f"The {r.kind} {n!r} is out of date." for n, r in results if r.stale])
