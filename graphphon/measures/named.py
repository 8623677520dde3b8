"""The measures that users ask for by name."""

from collections.abc import Callable
from dataclasses import fields, replace
from typing import Any

from graphphon.errors import AnalysisError, suggestion
from graphphon.measures.detected import detect_landmarks, detect_missing, find_vowel_peaks
from graphphon.measures.landmarks import LandmarkCues, VowelPeak
from graphphon.measures.measure import Measure, Measured
from graphphon.measures.normalized import Normalized
from graphphon.measures.own import OwnFunction
from graphphon.measures.ranges import VoiceSample
from graphphon.measures.releases import Releases
from graphphon.measures.run import run_measure
from graphphon.measures.spectral import Dynamic, Excitation, Moments
from graphphon.measures.user_code import UserFunction
from graphphon.measures.voice import Formants, Intensity, Pitch
from graphphon.provenance.members import independent_of, key_of
from graphphon.query.context import mixed_settings
from graphphon.query.nodes import NodeSet

_OFFERED = (Excitation, Dynamic, Moments, Formants, Pitch, Intensity, LandmarkCues, Normalized)
MEASURES: dict[str, type[Measure]] = {"vot": Releases} | {kind.name: kind for kind in _OFFERED}
KINDS: dict[str, type[Measure]] = {
    kind.name: kind for kind in (Releases, VowelPeak, VoiceSample, OwnFunction, *_OFFERED)
}
"""Every kind that a store may hold."""


def measure_tokens(
    tokens: NodeSet, what: str | Callable[..., Any], options: dict[str, Any]
) -> Measured:
    return run_named(tokens, measure_named(what, options))


def measure_named(what: str | Callable[..., Any], options: dict[str, Any]) -> Measure:
    if callable(what):
        label = options.pop("name", getattr(what, "__name__", ""))
        if not label.isidentifier():
            raise AnalysisError("give this function's values a name, as in name='rms'.")
        kind: type[Measure] = OwnFunction
        function = UserFunction(what)
        fixed = {"function": function, "label": label, "version": function.version}
    elif what in MEASURES:
        kind, fixed = MEASURES[what], {"among": ""} if what == "normalized" else {}
    else:
        raise AnalysisError(f"there is no measure {what!r}. {suggestion(str(what), MEASURES)}")
    known = [field.name for field in fields(kind) if field.name not in fixed]
    if unknown := sorted(options.keys() - set(known)):
        option = unknown[0]
        raise AnalysisError(
            f"{fixed.get('label', what)} has no option {option!r}. {suggestion(option, known)}"
        )
    return kind(**options, **fixed)


def run_named(tokens: NodeSet, measure: Measure) -> Measured:
    store = tokens.store
    with store.atomic():
        if isinstance(measure, Releases):
            return detect_landmarks(tokens)
        if measure.node == "Landmark":
            detect_missing(tokens, "AC", "A")
            find_vowel_peaks(tokens, quiet=False)
            tokens = tokens.related("Landmark", "token")
        if isinstance(measure, Normalized):
            tokens = independent_of(tokens, measure.paths)
            measure = replace(measure, among=key_of(tokens))
        report = run_measure(tokens, measure)[0]
        side = store.snapshot().side(report.measure.side)
    if side.derivation and side.derivation.hides_others:
        paths = [name for name in side.columns if not name.startswith("_")]
        if any(store.snapshot().sides_of_path(side.node, path)[1] for path in paths):
            tokens.database.warn([mixed_settings(paths)])
    return report
