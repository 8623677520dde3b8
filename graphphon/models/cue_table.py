"""The tokens of a selection as the exemplar memory needs them: landmark times and z-scores."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from graphphon.editing.properties import ORIGINS
from graphphon.errors import AnalysisError, counted, listing
from graphphon.measures.detected import detect_missing
from graphphon.measures.landmarks import CUE_PATHS, LandmarkCues
from graphphon.measures.named import run_named
from graphphon.measures.planning import NO_BURST
from graphphon.provenance.left_out import LeftOut
from graphphon.query.database import quoted
from graphphon.query.nodes import WHO, NodeSet
from graphphon.schema import LANDMARK_KINDS

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Cues:
    """Which landmarks and parameters a memory has, and the statistics of its z-scores."""

    kinds: list[str]
    means: dict[str, float]
    deviations: dict[str, float]
    sample_rate: int | None
    """The rate at which parameters are measured, or None if a table gave them."""

    @classmethod
    def of(
        cls, tokens: NodeSet, parameters: Sequence[str] | None, left_out: LeftOut
    ) -> tuple[Self, pd.DataFrame]:
        """Return the cues that some tokens have, and their rows."""
        if not len(tokens):
            raise tokens.empty_error()
        detect_missing(tokens, "AC", "A")
        own = _own_parameters(tokens)
        paths = own if parameters is None else [*map(_checked, parameters)]
        missing = [path for path in paths if path not in own]
        has_audio = tokens.rows("count(recording.audio)").fillna(0).iloc[0, 0] > 0
        rate = None
        if has_audio and (missing or (not paths and parameters is None)):
            rate = run_named(tokens, LandmarkCues()).measure.parameters["sample_rate"]
            paths = CUE_PATHS if parameters is None else paths
        for path in missing:
            tokens.query(_path(path))

        rows = _rows(tokens, paths)
        kinds = [kind for kind in LANDMARK_KINDS if rows[kind].notna().any()]
        if not kinds:
            raise AnalysisError(
                f"nothing can be remembered of {counted(len(rows), 'token')} {NO_BURST}."
            )
        rows = _complete(rows, kinds, left_out)
        deviations = rows[paths].std(ddof=0)
        usable = deviations > 1e-12 * rows[paths].abs().max()
        if not usable.all():
            log.warning(
                "Left out %s: constant or missing on these tokens.", listing(usable.index[~usable])
            )
        means = rows[paths].mean()
        return cls(kinds, means[usable].to_dict(), deviations[usable].to_dict(), rate), rows

    @property
    def measure(self) -> LandmarkCues:
        return LandmarkCues(sample_rate=self.sample_rate)

    def reads(self, tokens: NodeSet) -> list[str]:
        """Return what a memory with these cues depends on.

        What it measured itself follows from the times and the audio. So it is not out of date
        just because those paths now show values from another sample rate.
        """
        own = _own_parameters(tokens)
        is_given = {
            path: not self.sample_rate or path in own or path not in CUE_PATHS
            for path in self.means
        }
        given = [_path(path) for path in self.means if is_given[path]]
        return [*LANDMARK_KINDS, *given, *(["channel"] if self.sample_rate else [])]

    def rows(self, tokens: NodeSet) -> pd.DataFrame:
        """Return the rows of other tokens, measured as the memory's own were."""
        if not len(tokens):
            raise tokens.empty_error()
        detect_missing(tokens, *(kind for kind in self.kinds if kind != "V"))
        if self.sample_rate:
            run_named(tokens, self.measure)
        return _complete(_rows(tokens, list(self.means)), self.kinds, LeftOut())

    def z_scores(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Return the parameters, 0 where missing, and each landmark's time after the first's."""
        z = {
            path: ((rows[path] - mean) / self.deviations[path]).fillna(0)
            for path, mean in self.means.items()
        }
        times = {f"{kind}.time": (rows[kind] - rows[self.kinds[0]]).round(9) for kind in self.kinds}
        return pd.DataFrame(z | times)

    def arrays(self, z_scores: pd.DataFrame) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Return `values` and `times`. A landmark with fewer parameters is padded with zeros."""
        own = [[path for path in self.means if path.startswith(f"{kind}.")] for kind in self.kinds]
        values = np.zeros((len(z_scores), len(own), max(map(len, own))))
        for landmark, paths in enumerate(own):
            values[:, landmark, : len(paths)] = z_scores[paths]
        return values, z_scores[[f"{kind}.time" for kind in self.kinds]].to_numpy(np.float64)


def _own_parameters(tokens: NodeSet) -> list[str]:
    """Return the numbers that tables gave to these tokens' landmarks."""
    sides = (s for s in tokens.store.snapshot().sides("Landmark") if s.kind in ORIGINS)
    names = {
        name: None
        for s in sides
        for name, kind in s.columns.items()
        if kind in ("number", "integer")
    }
    paths = [f"{kind}.{name}" for kind in LANDMARK_KINDS for name in names]
    counts = tokens.rows("count(*)", *(f"count({_path(path)})" for path in paths)).iloc[0, 1:]
    return [path for path, count in zip(paths, counts, strict=True) if count > 0]


def _checked(path: str) -> str:
    kind, _, name = path.strip().partition(".")
    if kind.upper() not in LANDMARK_KINDS or name.casefold() in ("", "time"):
        raise AnalysisError(
            f"a parameter is a number on a landmark, such as A.f0, and not {path!r}."
        )
    return f"{kind.upper()}.{name}"


def _path(path: str) -> str:
    return ".".join(map(quoted, path.split(".", maxsplit=1)))


def _rows(tokens: NodeSet, paths: list[str]) -> pd.DataFrame:
    rows = tokens.rows(
        *WHO, *LANDMARK_KINDS, *(f"{_path(p)}::DOUBLE AS {quoted(p)}" for p in paths)
    )
    return rows.replace([np.inf, -np.inf], np.nan)


def _complete(rows: pd.DataFrame, kinds: list[str], left_out: LeftOut) -> pd.DataFrame:
    for kind in kinds:
        left_out.add(
            NO_BURST if kind == "AC" else f"with no landmark {kind}", rows["id"][rows[kind].isna()]
        )
        rows = rows[rows[kind].notna()]
    if rows.empty:
        raise AnalysisError(f"no token has all of the landmarks {listing(kinds)}:\n{left_out}")
    if left_out:
        log.warning("Left out %s:\n%s", counted(len(left_out), "token"), left_out)
    return rows.reset_index(drop=True)
