"""What a user can say about how a source is to be read."""

from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class ReadingOptions:
    """See `graphphon.import_corpus`."""

    format: str | None = None
    audio: str | None = None
    talker: str | None = None
    word_tier: str | None = None
    phone_tier: str | None = None
    vot_tier: str | None = None
    burst_tier: str | None = None
    prevoiced: str = "neg"
    channel: int | None = None
    columns: dict[str, str] = field(default_factory=dict)
    time_unit: str = "s"
    sheet: str | None = None
