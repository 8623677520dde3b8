"""The measures that users ask for by name."""

from dataclasses import fields
from typing import Any

from graphphon.corpus.measures.detected import publish_landmarks
from graphphon.corpus.measures.landmarks import LandmarkCues, VowelPeak
from graphphon.corpus.measures.measure import Measure, Measured
from graphphon.corpus.measures.run import run_measure
from graphphon.corpus.measures.spectral import Excitation, Moments
from graphphon.corpus.selection import Selection
from graphphon.errors import AnalysisError, suggestion

MEASURES: dict[str, type[Measure]] = {
    kind.name: kind for kind in (Excitation, Moments, LandmarkCues)
}


def measure_tokens(tokens: Selection, name: str, options: dict[str, Any]) -> Measured:
    if name not in MEASURES:
        raise AnalysisError(f"there is no measure {name!r}. {suggestion(name, MEASURES)}")
    known = [field.name for field in fields(MEASURES[name])]
    for option in options.keys() - set(known):
        raise AnalysisError(f"{name} has no option {option!r}. {suggestion(option, known)}")
    measure = MEASURES[name](**options)
    if measure.node == "Token":
        return run_measure(tokens, measure)[0]
    store = tokens.corpus.store
    with store.atomic():
        publish_landmarks(store, VowelPeak(), run_measure(tokens, VowelPeak())[1], ["V"])
        return run_measure(tokens.related("Landmark", "token"), measure)[0]
