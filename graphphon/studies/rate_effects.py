"""Wade and Möbius's four simulations, and six effects with intervals from resampling talkers."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from graphphon.exemplar.memory import ExemplarMemory

Floats = NDArray[np.float64]

PREDICTED_SIGNS = {
    "vot": -1,
    "rate": 1,
    "clarity": -1,
    "voicedness": 1,
    "vowel": 1,
    "variability": -1,
}
RATES = (0.5, 1.0, 2.0)

_ROUNDING = 1e-9
_PROBED, _LISTENED_TO, _RESAMPLES = 800, 500, 2000


@dataclass(frozen=True)
class Grid:
    """Probe timings in seconds from AC."""

    vots: Floats
    vowel_peaks: tuple[float, float]
    fast_and_slow: tuple[tuple[float, float], tuple[float, float]]
    """A and V of the two kinds of token in the fourth simulation."""


GRIDS = {
    "paper": Grid(np.linspace(0.04, 0.2, 5), (0.1, 0.3), ((0.0, 0.1), (0.1, 0.2))),
    "stored": Grid(np.linspace(0.015, 0.075, 5), (0.08, 0.2), ((0.015, 0.08), (0.075, 0.2))),
}


@dataclass(frozen=True)
class Tokens:
    values: Floats
    times: Floats
    about: pd.DataFrame
    """`talker`, `voiced` and `low`."""

    def take(self, rows: NDArray[np.intp]) -> Self:
        about = self.about.iloc[rows].reset_index(drop=True)
        return type(self)(self.values[rows], self.times[rows], about)

    def with_cues_shuffled(self, rng: np.random.Generator) -> Self:
        return replace(self, values=rng.permutation(self.values))

    def voicedness(self) -> Floats:
        """Return d²(voiceless centre) − d²(voiced centre), over the parameters of AC and A."""
        cues, voiced = (
            self.values[:, :2].reshape(len(self.values), -1),
            self.about["voiced"].to_numpy(bool),
        )
        to_voiceless, to_voiced = (
            np.square(cues - cues[rows].mean(axis=0)).sum(axis=1) for rows in (~voiced, voiced)
        )
        return to_voiceless - to_voiced


@dataclass(frozen=True)
class Simulation:
    voiced: Floats
    """Voiced activation by item, VOT and rate (fast, slow)."""
    items: pd.DataFrame
    listening: pd.DataFrame
    """For each token listened to, its talker and its activation when `fast`, `slow` or `mixed`."""

    def effects(self) -> pd.DataFrame:
        items, heard = self.items, self.listening
        found = {
            "vot": _interval(items, _mean("vot")),
            "rate": _interval(items, _mean("rate")),
            "clarity": _interval(items, _correlation("clearness", "rate")),
            "voicedness": _interval(items, _correlation("voicedness", "voiced")),
            "vowel": _interval(items, _mean("vowel")),
            "variability": _interval(heard, _mean("variability")),
        }
        table = pd.DataFrame(found, ["estimate", "ci_low", "ci_high"]).T
        signs = pd.Series(PREDICTED_SIGNS)
        holds = (table["ci_low"] * signs > _ROUNDING) & (table["ci_high"] * signs > _ROUNDING)
        return table.assign(holds=holds).reset_index(names="effect")


def simulate(
    tokens: Tokens,
    grid: Grid,
    preset: str,
    *,
    rates: tuple[float, ...] = RATES,
    seed: int = 0,
    **changes: Any,
) -> Simulation:
    """A probe's talker is held out, except under `paper`, which lets probes hear themselves."""
    rng, n = np.random.default_rng(seed), len(tokens.values)
    order = rng.permutation(n * len(rates))
    stored, stretch = tokens.take(order % n), np.array(rates)[order // n, None]

    def remembered() -> ExemplarMemory:
        memory = ExemplarMemory(preset, **changes)
        labels, talkers = stored.about[["voiced", "low"]], stored.about["talker"]
        memory.add(stored.values, stretch * stored.times, labels, talkers=talkers)
        return memory

    chosen = np.random.default_rng([seed, 1]).permutation(n)[:_PROBED]
    timings = [(0, vot, peak) for vot in grid.vots for peak in grid.vowel_peaks]
    probes = tokens.take(chosen.repeat(len(timings)))
    own = None if preset == "paper" else probes.about["talker"]
    heard = remembered().perceive(probes.values, np.tile(timings, (len(chosen), 1)), hold_out=own)
    voiced, low = (
        heard.activations[name].to_numpy().reshape(len(chosen), -1, 2) for name in ("voiced", "low")
    )
    voicedness = tokens.voicedness()[chosen]
    items = {
        "talker": tokens.about["talker"].to_numpy()[chosen],
        "vot": (voiced[:, -1] - voiced[:, 0]).mean(axis=1),
        "rate": np.diff(voiced).mean(axis=(1, 2)),
        "vowel": np.diff(low).mean(axis=(1, 2)),
        "voiced": voiced.mean(axis=(1, 2)),
        "voicedness": voicedness,
        "clearness": np.abs(voicedness),
    }
    return Simulation(voiced, pd.DataFrame(items), _listening(tokens, grid, remembered, seed))


def _listening(
    tokens: Tokens, grid: Grid, remembered: Callable[[], ExemplarMemory], seed: int
) -> pd.DataFrame:
    rng, n = np.random.default_rng([seed, 2]), len(tokens.values)
    heard = tokens.take(rng.choice(n, _LISTENED_TO, replace=n < _LISTENED_TO))
    timings = np.pad(grid.fast_and_slow, [(0, 0), (1, 0)])
    is_slow = {"fast": np.zeros(_LISTENED_TO, int), "slow": np.ones(_LISTENED_TO, int)}
    is_slow["mixed"] = rng.integers(2, size=_LISTENED_TO)
    table = pd.DataFrame(
        {
            name: remembered()
            .listen(heard.values, timings[which], absolute=True)
            .heights.mean(axis=1)
            for name, which in is_slow.items()
        }
    )
    # Each token of the mixed run is compared with itself, at the same rate, in a fixed run.
    fixed = np.where(is_slow["mixed"], table["slow"], table["fast"])
    return table.assign(talker=heard.about["talker"], variability=table["mixed"] - fixed)


Statistic = Callable[[pd.DataFrame, Floats], Floats]
"""From rows and several weightings of them, each summing to 1, to a value for each weighting."""


def _mean(name: str) -> Statistic:
    return lambda rows, weights: weights @ rows[name].to_numpy()


def _correlation(first: str, second: str) -> Statistic:
    def correlation(rows: pd.DataFrame, weights: Floats) -> Floats:
        x, y = (
            rows[name].to_numpy() - (weights @ rows[name].to_numpy())[:, None]
            for name in (first, second)
        )
        covariance, x_variance, y_variance = (
            (weights * product).sum(axis=1) for product in (x * y, x * x, y * y)
        )
        # What does not vary is correlated with nothing.
        return covariance / np.sqrt(np.maximum(x_variance * y_variance, 1e-24))

    return correlation


def _interval(rows: pd.DataFrame, statistic: Statistic) -> list[float]:
    codes, talkers = pd.factorize(rows["talker"])
    shares = np.full(len(talkers), 1 / len(talkers))
    draws = np.random.default_rng(0).multinomial(len(talkers), shares, _RESAMPLES)
    weights = np.vstack([np.ones(len(codes)), draws[:, codes]])
    estimate, *resampled = statistic(rows, weights / weights.sum(axis=1, keepdims=True))
    return [estimate, *np.quantile(resampled, [0.025, 0.975])]
