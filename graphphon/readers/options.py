"""What a user can say about how a source is to be read."""

from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class ReadingOptions:
    """See `graphphon.import_corpus`. Lists of names or labels have commas between."""

    format: str | None = None
    audio: str | None = None
    talker: str | None = None
    word_tier: str | None = None
    phone_tier: str | None = None
    vot_tier: str | None = None
    burst_tier: str | None = None
    prevoiced: str = "neg"
    phone_set: str | None = None
    pause_labels: str | None = None
    encoding: str | None = None
    channel: int | None = None
    columns: dict[str, str] = field(default_factory=dict)
    time_unit: str = "s"
    sheet: str | None = None


def listed(option: str | None) -> list[str]:
    """Return the items of an option. The whole comes first, since a name can hold a comma."""
    items = [option, *option.split(",")] if option else []
    return list(dict.fromkeys(item.strip() for item in items if item.strip()))
