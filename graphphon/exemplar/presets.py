"""The model's settings: the paper's, and those that make timing count."""

from dataclasses import dataclass

from graphphon.errors import AnalysisError

SAMPLE_RATE = 300
PADDING = 30  # samples of silence before an exemplar's first landmark and after its last
FORGETTING_SD = 0.0025


@dataclass(frozen=True)
class Preset:
    presence: float
    """The value, in z units, of one more dimension at each landmark: something happened here."""
    straddle: bool
    """Whether one peak can match landmarks of two exemplars that follow each other."""
    encoding_sd: float
    """Seconds."""

    def __post_init__(self) -> None:
        if not (0 <= self.presence <= 1e3 and 0.001 <= self.encoding_sd <= 0.025):
            raise AnalysisError(
                "presence must be from 0 to 1000, and encoding_sd from 0.001 to 0.025 seconds."
            )


PRESETS = {
    "paper": Preset(presence=0.0, straddle=True, encoding_sd=0.005),
    # Chosen by benchmarks/memory_settings.py; see docs/exemplar-memory.md.
    "timing": Preset(presence=3.0, straddle=False, encoding_sd=0.015),
}
