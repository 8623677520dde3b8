"""The memory: add, forget, perceive and listen."""

import logging
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from graphphon.errors import AnalysisError, counted, suggestion
from graphphon.exemplar.encoding import Encoded, encode
from graphphon.exemplar.growing import Growing
from graphphon.exemplar.kernels import Kernels
from graphphon.exemplar.labels import Labels
from graphphon.exemplar.presets import PADDING, PRESETS, SAMPLE_RATE
from graphphon.exemplar.search import Peaks, Probes, Stored, search
from graphphon.exemplar.signal import Excerpt, correlation_at, signal_at
from graphphon.parallel.threads import core_count, thread_map

log = logging.getLogger(__name__)

_MOST_PEAKS = 1000
_OUT_OF_REACH = 1 << 16  # samples between exemplars, where no probe may straddle two
_PROBES_AT_ONCE = 1024
_PAIRS_WORTH_A_THREAD = 500_000
_NOBODY, _STRANGER = -1, -2


@dataclass(frozen=True, eq=False)
class Percepts:
    """What each probe evoked. Arrays are (probes, k), best peak first.

    A probe with fewer than k peaks has height 0 and exemplar -1 in the places left over.
    """

    heights: NDArray[np.float64]
    exemplars: NDArray[np.int64]
    """The exemplar whose label each peak took, by its place in the memory."""
    shifts: NDArray[np.float64]
    """Seconds from that exemplar's first landmark to the probe's, at the peak."""
    contributions: NDArray[np.float64]
    """(probes, k, landmarks): each landmark's part of the correlation at the peak."""
    _labels: Labels = field(repr=False)

    @cached_property
    def activations(self) -> pd.DataFrame:
        """Each label's mean over the peaks. A category has a column `name=level` for each level."""
        return self._labels.activations(self.exemplars)

    @cached_property
    def decisions(self) -> pd.DataFrame:
        """Each label as most peaks have it."""
        return self._labels.decisions(self.exemplars)


class ExemplarMemory:
    """A memory of speech as one signal in time, searched by cross-correlation.

    See Wade & Möbius, "Speaking rate effects in a landmark-based phonetic exemplar model".
    Everywhere, `values` are z-scores of shape (n, landmarks, parameters), and `times` are
    seconds of shape (n, landmarks), of which only the differences matter. Missing is NaN.

    Args:
        preset: "paper", or "timing", in which every landmark leaves a trace of its time and no
            probe straddles two exemplars.
        changes: `presence`, `straddle` or `encoding_sd`, in place of the preset's.

    >>> memory = ExemplarMemory()
    >>> memory.add(values, times, pd.DataFrame({"voiced": voiced}))
    >>> memory.perceive(new_values, new_times).activations
    """

    def __init__(self, preset: str = "timing", **changes: Any) -> None:
        if preset not in PRESETS:
            raise AnalysisError(f"there is no preset {preset!r}. {suggestion(preset, PRESETS)}")
        self.settings = replace(PRESETS[preset], **changes)
        self._kernels, self._labels = Kernels(self.settings.encoding_sd), Labels()
        self._units, self._positions, self._ages, self._groups = (Growing() for _ in range(4))
        self._talkers: dict[Hashable, int] = {}
        self._spacing = 2 * PADDING + 1 + (0 if self.settings.straddle else _OUT_OF_REACH)

    def __len__(self) -> int:
        return len(self._units)

    @property
    def labels(self) -> pd.DataFrame:
        return self._labels.frame()

    @property
    def ages(self) -> NDArray[np.int64]:
        """How many forgetting cycles each exemplar has been through."""
        return self._ages.rows.astype(np.int64)

    @property
    def onsets(self) -> NDArray[np.float64]:
        """Seconds into the memory at which each exemplar's first landmark lies."""
        extra = (self._spacing - 2 * PADDING - 1) * np.arange(len(self))
        return (self._positions.rows[:, 0] - extra) / SAMPLE_RATE if len(self) else np.empty(0)

    def add(
        self,
        values: ArrayLike,
        times: ArrayLike,
        labels: Any = None,
        *,
        talkers: ArrayLike | None = None,
        ages: ArrayLike = 0,
    ) -> None:
        """Append exemplars, with a DataFrame of labels: booleans, numbers or categories."""
        encoded = self._encode(values, times)
        count = len(encoded.units)
        cycles = np.broadcast_to(ages, count).astype(np.int64)
        if (cycles < 0).any():
            raise AnalysisError("an exemplar's age cannot be negative.")
        self._kernels.extend_to(int(cycles.max(initial=0)))
        groups = self._group_codes(talkers, count, learn=True)
        self._append(encoded, self._labels.coded(labels, count), groups, cycles)

    def forget(self, cycles: int = 1) -> None:
        """Smooth the whole memory with a Gaussian of 2.5 ms, so many times."""
        if not (isinstance(cycles, Integral) and cycles >= 0):
            raise AnalysisError(f"cycles must be a whole number from 0, not {cycles!r}.")
        self._kernels.extend_to(int(self._ages.rows.max(initial=0)) + cycles)
        self._ages.rows[:] += cycles

    def perceive(
        self,
        values: ArrayLike,
        times: ArrayLike,
        k: int = 9,
        *,
        absolute: bool = False,
        hold_out: ArrayLike | None = None,
    ) -> Percepts:
        """Find each probe's k highest peaks, and average the labels there.

        Args:
            absolute: take peaks of the correlation's size, whatever its sign.
            hold_out: a talker for each probe, whose exemplars that probe hears as silence.
        """
        probes = self._encode(values, times)
        peaks = self._empty_peaks(len(probes.units), k)
        held_out = self._group_codes(hold_out, len(probes.units), learn=False)
        pairs = len(self) * len(held_out)
        threads = min(core_count(), 1 + pairs // _PAIRS_WORTH_A_THREAD)
        step = max(min(-(-len(held_out) // threads), _PROBES_AT_ONCE), 1)

        def work(start: int) -> None:
            self._search(probes, held_out, absolute, peaks, slice(start, start + step))

        list((thread_map if threads > 1 else map)(work, range(0, len(held_out), step)))
        return self._percepts(peaks)

    def listen(
        self,
        values: ArrayLike,
        times: ArrayLike,
        labels: Any = None,
        k: int = 9,
        *,
        absolute: bool = False,
        talkers: ArrayLike | None = None,
    ) -> Percepts:
        """Take tokens one by one: perceive, append, forget. Without labels, they get none."""
        heard = self._encode(values, times)
        count = len(heard.units)
        peaks, coded = self._empty_peaks(count, k), self._labels.coded(labels, count)
        groups = self._group_codes(talkers, count, learn=True)
        Kernels.check_age(int(self._ages.rows.max()) + count)
        for at in range(count):
            one = slice(at, at + 1)
            self._search(heard, np.full(count, _STRANGER), absolute, peaks, one)
            token = Encoded(heard.units[one], heard.offsets[one].copy())
            self._append(token, [codes[one] for codes in coded], groups[one], np.zeros(1, np.int64))
            self.forget()
        return self._percepts(peaks)

    def around(self, exemplar: int, values: ArrayLike, times: ArrayLike) -> Excerpt:
        """Return the memory near one exemplar, and its correlation there with one probe."""
        near = slice(max(exemplar - 2, 0), exemplar + 3)
        held = self._units.rows[near], self._positions.rows[near], self._ages.rows[near]
        own, sd = self._positions.rows[exemplar], self.settings.encoding_sd
        samples = np.arange(own.min() - PADDING, own.max() + PADDING + 1)
        correlation = correlation_at(samples, self._encode(values, times), sd, *held)
        return Excerpt((samples - own[0]) / SAMPLE_RATE, signal_at(samples, *held, sd), correlation)

    def _encode(self, values: ArrayLike, times: ArrayLike) -> Encoded:
        encoded = encode(values, times, presence=self.settings.presence)
        if len(self) and encoded.units.shape[1:] != self._units.rows.shape[1:]:
            _, landmarks, dimensions = self._units.rows.shape
            raise AnalysisError(
                f"this memory has {landmarks} landmarks of "
                f"{dimensions - bool(self.settings.presence)} parameters, and these values have "
                f"shape {np.shape(values)}."
            )
        return encoded

    def _group_codes(
        self, talkers: ArrayLike | None, count: int, *, learn: bool
    ) -> NDArray[np.int64]:
        if talkers is None:
            return np.full(count, _NOBODY if learn else _STRANGER)
        if np.shape(talkers) != (count,):
            raise AnalysisError(f"each of the {count:,} tokens needs one talker.")
        if not (learn or self._talkers):
            raise AnalysisError("to hold talkers out, add the exemplars with `talkers=`.")
        codes, names = pd.factorize(pd.Series(talkers), use_na_sentinel=False)
        for name in names if learn else ():
            self._talkers.setdefault(name, len(self._talkers))
        return np.array([self._talkers.get(name, _STRANGER) for name in names], np.int64)[codes]

    def _append(
        self,
        new: Encoded,
        labels: list[NDArray[np.float64]],
        groups: NDArray[np.int64],
        ages: NDArray[np.int64],
    ) -> None:
        positions = new.offsets
        positions -= positions.min(axis=1, keepdims=True)
        lengths = positions.max(axis=1) + self._spacing
        start = self._positions.rows[-1].max() + self._spacing if len(self) else PADDING
        positions += (start + lengths.cumsum() - lengths)[:, None]
        self._labels.extend(labels, len(positions))
        for column, rows in (
            (self._units, new.units),
            (self._positions, positions),
            (self._groups, groups),
            (self._ages, ages),
        ):
            column.extend(rows)

    def _empty_peaks(self, count: int, k: int) -> Peaks:
        if not len(self):
            raise AnalysisError("the memory is empty. Add exemplars before perceiving.")
        if not (isinstance(k, Integral) and 1 <= k <= _MOST_PEAKS):
            raise AnalysisError(f"k must be a whole number from 1 to {_MOST_PEAKS}, not {k!r}.")
        parts = np.zeros((count, k, self._units.rows.shape[1]))
        return Peaks(
            np.zeros((count, k)), np.zeros((count, k), np.int64), np.full((count, k), -1), parts
        )

    def _search(
        self,
        probes: Encoded,
        held_out: NDArray[np.int64],
        absolute: bool,
        peaks: Peaks,
        rows: slice,
    ) -> None:
        columns = self._units, self._positions, self._ages, self._groups
        units, positions, ages, groups = (column.rows for column in columns)
        search(
            Stored(units, positions, ages, groups, self._spacing),
            self._kernels.table,
            Probes(probes.units[rows], probes.offsets[rows], held_out[rows], bool(absolute)),
            Peaks._make(array[rows] for array in peaks),
        )

    def _percepts(self, peaks: Peaks) -> Percepts:
        found = peaks.exemplars >= 0
        if silent := int((~found[:, 0]).sum()):
            log.warning(
                "%s had no peak, and got the memory's mean labels.", counted(silent, "probe")
            )
        shifts = (peaks.lags - self._positions.rows[peaks.exemplars, 0]) * found / SAMPLE_RATE
        return Percepts(peaks.heights, peaks.exemplars, shifts, peaks.contributions, self._labels)

    def __repr__(self) -> str:
        return f"<ExemplarMemory of {counted(len(self), 'exemplar')}>"
