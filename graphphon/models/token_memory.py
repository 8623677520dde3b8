"""An exemplar memory over tokens of a corpus."""

import logging
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import NamedTuple, Self

import pandas as pd

from graphphon.errors import AnalysisError, counted, listing
from graphphon.exemplar.memory import ExemplarMemory, Percepts
from graphphon.models.cue_table import Cues
from graphphon.provenance import citations
from graphphon.provenance.left_out import LeftOut
from graphphon.provenance.origin import Origin, software
from graphphon.provenance.reading import numbered
from graphphon.query.nodes import WHO, NodeSet
from graphphon.store.manifest import Derivation

log = logging.getLogger(__name__)


class Heard(NamedTuple):
    tokens: pd.DataFrame
    actual: pd.DataFrame
    percepts: Percepts


@dataclass(eq=False, repr=False)
class TokenMemory:
    """What `Memory` documents."""

    origin: Origin
    cues: Cues
    labels: list[str]
    model: ExemplarMemory
    heard: pd.DataFrame

    @classmethod
    def of(
        cls,
        tokens: NodeSet,
        labels: list[str],
        preset: str,
        parameters: Sequence[str] | None,
        rates: Sequence[float],
        seed: int,
    ) -> Self:
        model = ExemplarMemory(preset)
        if not labels:
            raise AnalysisError("name at least one label, such as phone.voiced.")
        if not (len(rates) and all(0 < rate <= 10 for rate in rates)):
            raise AnalysisError(f"rates stretch time by factors such as 0.5, 1 and 2, not {rates}.")
        tokens.query(*labels)
        with tokens.store.atomic():
            left_out = LeftOut()
            cues, rows = Cues.of(tokens, parameters, left_out)
            heard = at_rates(rows[WHO].join(cues.z_scores(rows)), cues, rates, seed)
            marks = _labels_of(tokens, labels, heard["id"])
            origin = Origin.of(tokens, memory_derivation(tokens, cues, labels, model))[0]
        model.add(*cues.arrays(heard), marks, talkers=heard["talker"])
        return cls(replace(origin, left_out=left_out), cues, labels, model, heard)

    def perceive(self, tokens: NodeSet, k: int, *, hold_out_talker: bool, absolute: bool) -> Heard:
        with tokens.store.atomic():
            probes, marks = self.probes(tokens)
            own = probes["talker"] if hold_out_talker else None
            percepts = self.model.perceive(
                *self.cues.arrays(probes), k, absolute=absolute, hold_out=own
            )
        if not hold_out_talker and (known := int(probes["id"].isin(self.heard["id"]).sum())):
            log.warning(
                "The memory holds %s itself. Consider holding out talkers.", counted(known, "probe")
            )
        return Heard(probes[WHO], marks, percepts)

    def listen(self, tokens: NodeSet, k: int, *, absolute: bool) -> Heard:
        with tokens.store.atomic():
            probes, marks = self.probes(tokens)
            percepts = self.model.listen(
                *self.cues.arrays(probes), marks, k, absolute=absolute, talkers=probes["talker"]
            )
            self.origin = self.origin.joined_by(tokens)
        self.heard = pd.concat([self.heard, probes.assign(rate=1.0)], ignore_index=True)
        return Heard(probes[WHO], marks, percepts)

    def probes(self, tokens: NodeSet) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Return other tokens' rows as `heard` has them, and their labels."""
        rows = self.cues.rows(tokens.as_tokens())
        return rows[WHO].join(self.cues.z_scores(rows)), _labels_of(tokens, self.labels, rows["id"])


def memory_derivation(
    tokens: NodeSet, cues: Cues, labels: list[str], model: ExemplarMemory
) -> Derivation:
    parameters = f", with {listing(cues.means, most=20)} as z-scores" if cues.means else ""
    settings = ", ".join(f"{name} = {value}" for name, value in asdict(model.settings).items())
    method = (
        "The tokens were stored in a temporally ordered exemplar memory (Wade & Möbius, 2007), as "
        f"the landmarks {listing(cues.kinds)}{parameters}, and labelled by {listing(labels)}. "
        f"Its settings were {settings}."
    )
    measured = cues.measure.derivation if cues.sample_rate else Derivation(software=software())
    return Derivation(
        software=measured.software,
        method=f"{measured.method} {method}".strip(),
        citations=measured.citations or [citations.WADE_MOEBIUS],
        reads=numbered([*WHO[1:], *cues.reads(tokens), *labels]),
        audio="recording.id",
    )


def at_rates(tokens: pd.DataFrame, cues: Cues, rates: Sequence[float], seed: int) -> pd.DataFrame:
    """Return each row once for each rate, with its times stretched. Several rates are shuffled."""
    times = [f"{kind}.time" for kind in cues.kinds]
    copies = (tokens.assign(rate=float(rate), **(rate * tokens[times])) for rate in rates)
    rows = pd.concat(copies, ignore_index=True)
    return rows.sample(frac=1, random_state=seed, ignore_index=True) if len(rates) > 1 else rows


def _labels_of(tokens: NodeSet, labels: list[str], ids: pd.Series) -> pd.DataFrame:
    return tokens.rows("id AS _id", *labels).set_index("_id").loc[ids].reset_index(drop=True)
