"""One methods paragraph from the sentences of all the steps that led to a result."""

from dataclasses import replace

from graphphon.errors import counted, listing
from graphphon.provenance.statement import Provenance


def with_paragraph(found: Provenance) -> Provenance:
    steps, sentences = _in_order(found), []
    for step in steps:
        sentences.append(step.methods)
        if step is found and step.kind not in ("imported", "property", "subset"):
            sentences.append(_outcome(step))
        if len(step.left_out):
            sentences.append(_left_out(step))
    versions = {name: own for step in steps for name, own in step.versions.items()} | found.versions
    if used := [f"{name} {version}" for name, version in versions.items() if name != "algorithm"]:
        sentences.append(f"The analysis used {listing(used)}.")
    citations = sorted({citation for step in steps for citation in step.citations})
    return replace(found, methods=" ".join(sentences), citations=citations, versions=versions)


def _in_order(found: Provenance) -> list[Provenance]:
    return [*(step for own in found.inputs for step in _in_order(own)), found]


def _outcome(found: Provenance) -> str:
    # A list of ids means nothing to a reader.
    is_telling = found.selection not in ("", "all") and "$ids" not in found.selection
    selected = f", from the selection {found.selection}" if is_telling else ""
    if found.kind in ("space", "memory"):
        return f"The {found.kind} has {counted(found.count, 'token')}{selected}."
    return f"This gave {counted(found.count, 'value')} of {found.name}{selected}."


def _left_out(step: Provenance) -> str:
    reasons = step.left_out["reason"].str.replace(r" \(.*\)", "", regex=True)  # without advice
    counts = listing(f"{count:,} {reason}" for reason, count in reasons.value_counts().items())
    return f"Left out were {counts}."
