"""The measures that users ask for by name."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any

from graphphon.corpus.measures.detected import detect_landmarks, detect_missing, find_vowel_peaks
from graphphon.corpus.measures.landmarks import LandmarkCues, VowelPeak
from graphphon.corpus.measures.measure import Measure, Measured
from graphphon.corpus.measures.normalized import Normalized
from graphphon.corpus.measures.own import OwnFunction, version_of
from graphphon.corpus.measures.ranges import VoiceSample
from graphphon.corpus.measures.releases import Releases
from graphphon.corpus.measures.run import run_measure
from graphphon.corpus.measures.spectral import Dynamic, Excitation, Moments
from graphphon.corpus.measures.voice import Formants, Intensity, Pitch
from graphphon.corpus.selection import Selection
from graphphon.corpus.upkeep.measures import drop_outdated_measures
from graphphon.errors import AnalysisError, suggestion
from graphphon.store.manifest import Side

_OFFERED = (Excitation, Dynamic, Moments, Formants, Pitch, Intensity, LandmarkCues, Normalized)
MEASURES: dict[str, type[Measure]] = {"vot": Releases} | {kind.name: kind for kind in _OFFERED}
KINDS: dict[str, type[Measure]] = {
    kind.name: kind for kind in (Releases, VowelPeak, VoiceSample, OwnFunction, *_OFFERED)
}
"""Every kind that a store may hold, each after those that it can depend on."""


def measure_tokens(
    tokens: Selection, what: str | Callable[..., Any], options: dict[str, Any]
) -> Measured:
    return run_named(tokens, measure_named(tokens, what, options))


def measure_named(
    tokens: Selection, what: str | Callable[..., Any], options: dict[str, Any]
) -> Measure:
    if callable(what):
        label = options.pop("name", getattr(what, "__name__", ""))
        if not label.isidentifier():
            raise AnalysisError("give this function's values a name, as in name='rms'.")
        kind: type[Measure] = OwnFunction
        fixed = {"function": what, "label": label, "version": version_of(what)}
    elif what in MEASURES:
        kind, fixed = MEASURES[what], {"among": str(tokens)} if what == "normalized" else {}
    else:
        raise AnalysisError(f"there is no measure {what!r}. {suggestion(str(what), MEASURES)}")
    known = [field.name for field in fields(kind) if field.name not in fixed]
    for option in options.keys() - set(known):
        raise AnalysisError(
            f"{fixed.get('label', what)} has no option {option!r}. {suggestion(option, known)}"
        )
    return kind(**options, **fixed)


def run_named(tokens: Selection, measure: Measure) -> Measured:
    store = tokens.corpus.store
    with store.atomic():
        if isinstance(measure, Releases):
            return detect_landmarks(tokens)
        if measure.node == "Landmark":
            detect_missing(tokens, "AC", "A")
            find_vowel_peaks(tokens, quiet=False)
            tokens = tokens.related("Landmark", "token")
        before = store.snapshot().manifest.sides[-1:]
        report = run_measure(tokens, measure)[0]
        if report.computed or [side.parameters for side in before] != [report.measure.parameters]:
            drop_outdated_measures(store, only=[Normalized.name])
        return report


def stored_measure(side: Side) -> Measure:
    return KINDS[side.name](**side.parameters)
