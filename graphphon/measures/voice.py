"""Formants, pitch and intensity: Praat's own analyses, of only the stretches that are needed."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from graphphon.acoustics import praat
from graphphon.acoustics.audio import Stretch
from graphphon.errors import AnalysisError, check_between
from graphphon.measures.ranges import talker_ranges
from graphphon.measures.reading import stretches
from graphphon.measures.sampled import Sampled
from graphphon.provenance import citations
from graphphon.provenance.left_out import LeftOut
from graphphon.query.nodes import NodeSet

Settings = dict[str, float]


@dataclass(kw_only=True)
class _Voice(Sampled):
    ranges: ClassVar[dict[str, tuple[str, float, float]]]
    """For each option: the talker's range that is its default, and its least and greatest."""

    libraries = ("praat-parselmouth",)
    analysis: ClassVar[str]
    """The start of its sentence in a paper."""

    @property
    def citations(self) -> list[str]:
        return [citations.PRAAT, citations.PARSELMOUTH]

    def describe(self) -> str:
        settings = [
            f"a {option} of {given:g} Hz"
            if (given := getattr(self, option))
            else f"a {option} fitted to each talker"
            for option in self.ranges
        ]
        return (
            f"{self.analysis} in Praat (Boersma & Weenink), through Parselmouth (Jadoul et al., "
            f"2018), {self.describe_times()}, with {' and '.join(settings)}."
        )

    def analyse(self, stretch: Stretch, times: praat.Values, settings: Settings) -> praat.Values:
        raise NotImplementedError

    def context(self, rows: pd.DataFrame) -> float | np.ndarray:
        """Return the seconds that the analysis needs on each side of a time."""
        raise NotImplementedError

    def mean(self, values: praat.Values) -> praat.Values:
        counts = np.isfinite(values).sum(axis=0)
        return np.nansum(values, axis=0) / np.where(counts, counts, np.nan)

    def decide(self, nodes: NodeSet, rows: pd.DataFrame) -> tuple[Self, pd.DataFrame]:
        given = {option: getattr(self, option) for option in self.ranges}
        fitted = talker_ranges(nodes).loc[rows["id"]] if None in given.values() else {}
        for option, (default, least, most) in self.ranges.items():
            if given[option] is not None:
                check_between(given[option], least, most, f"the {option} for {self.name}, in Hz,")
            rows[default] = np.asarray(given[option] or fitted[default], float)
        if "pitch_ceiling" in rows and (rows["pitch_ceiling"] <= rows["pitch_floor"]).any():
            raise AnalysisError("the pitch ceiling must lie above the floor. Give both.")
        return self, rows

    def values(self, spots: pd.DataFrame, left_out: LeftOut) -> pd.DataFrame:
        firsts = np.flatnonzero(~spots["id"].duplicated())
        tokens, times = spots.iloc[firsts], np.split(spots["time"].to_numpy(), firsts[1:])
        if self.is_over_window:
            counts = (tokens["length"] / praat.STEP).astype(int) + 1
            spans = zip(tokens["start"], tokens["length"], counts, strict=True)
            times = [start + length * (np.arange(n) + 0.5) / n for start, length, n in spans]
        starts, ends = np.array([(own.min(), own.max()) for own in times]).T
        used = [default for default, _, _ in self.ranges.values()]
        settings = tokens[used].set_axis([*self.ranges], axis=1).to_dict("records")

        found = np.full((len(spots), len(self.columns)), np.nan)
        is_read = np.zeros(len(spots), bool)
        for at, stretch in stretches(tokens, starts, ends, self.context(tokens), left_out):
            values = self.analyse(stretch, times[at], settings[at]).reshape(len(times[at]), -1)
            values = self.mean(values)[None] if self.is_over_window else values
            own = slice(firsts[at], firsts[at] + len(values))
            found[own], is_read[own] = values, True
        frame = pd.DataFrame(found, columns=self.columns)
        return (frame if self.is_track else frame.join(spots[used]))[is_read]


@dataclass(kw_only=True)
class Formants(_Voice):
    name = "formants"
    tuning = ("ceiling",)
    analysis = "Formants were measured by Burg's method, with five formants,"
    columns = ("F1", "F2", "F3")
    ranges: ClassVar = {"ceiling": ("formant_ceiling", 2000, 12_000)}

    ceiling: float | None = None

    def analyse(self, stretch: Stretch, times: praat.Values, settings: Settings) -> praat.Values:
        return praat.formants_at(stretch, times, **settings)

    def context(self, rows: pd.DataFrame) -> float:
        return praat.FORMANT_CONTEXT


@dataclass(kw_only=True)
class Pitch(_Voice):
    name = "pitch"
    tuning = ("floor", "ceiling")
    analysis = "f0 was measured by autocorrelation"
    columns = ("f0",)
    ranges: ClassVar = {"floor": ("pitch_floor", 20, 1000), "ceiling": ("pitch_ceiling", 50, 2000)}

    floor: float | None = None
    ceiling: float | None = None

    def analyse(self, stretch: Stretch, times: praat.Values, settings: Settings) -> praat.Values:
        return praat.pitch_at(stretch, times, **settings)

    def context(self, rows: pd.DataFrame) -> np.ndarray:
        return praat.PITCH_CONTEXT / rows["pitch_floor"].to_numpy()


@dataclass(kw_only=True)
class Intensity(_Voice):
    name = "intensity"
    tuning = ("floor",)
    analysis = "Intensity was measured"
    columns = ("intensity",)
    ranges: ClassVar = {"floor": ("intensity_floor", 20, 1000)}

    floor: float | None = None

    def analyse(self, stretch: Stretch, times: praat.Values, settings: Settings) -> praat.Values:
        return praat.intensity_at(stretch, times, **settings)

    def context(self, rows: pd.DataFrame) -> np.ndarray:
        return praat.INTENSITY_CONTEXT / rows["intensity_floor"].to_numpy()

    def mean(self, values: praat.Values) -> praat.Values:
        return 10 * np.log10(super().mean(10 ** (values / 10)))
