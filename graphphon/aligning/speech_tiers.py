"""Which tiers of a TextGrid or ELAN file hold what is said, and who says it."""

import re
from collections.abc import Sequence
from contextlib import suppress

from graphphon.errors import InputError, listing
from graphphon.readers.options import ReadingOptions
from graphphon.readers.roles import assign_roles
from graphphon.readers.tier import Tier

_KIND_OF_SPEECH = re.compile(
    r"utt(erances?|s)?|sent(ence)?s?|phrases?|turns?|ipus?|transcript(ion)?s?|text|txt?|speech|"
    r"ortho?(graph(y|ic))?|words?|default",
    re.IGNORECASE,
)
_KIND_OF_OTHER = re.compile(
    r"\b(notes?|comments?|remarks?|translations?|ft|gloss(es)?|gls?|ge|mb|pos|ps|ref|id|"
    r"gestures?|gaze|events?|noises?|topics?|tasks?|style|tones?|vot)\b",
    re.IGNORECASE,
)
_SEPARATOR = re.compile(r" ?[-@_] ?| ")


def has_phones(tiers: list[Tier]) -> bool:
    with suppress(InputError):
        return any(tier.role == "phone" for tier in assign_roles(tiers, ReadingOptions()))
    return False


def with_text(tiers: Sequence[Tier]) -> list[Tier]:
    return [tier for tier in tiers if not tier.is_points and any(map(str.strip, tier.labels))]


def speech_tiers(tiers: Sequence[Tier], wanted: Sequence[str]) -> list[Tier]:
    """Return the tiers to align, each with its talker, or with None if its name gives nobody.

    `wanted` are names of tiers, whole or without the talker: `tx` picks `tx@Ann` and `tx@Bo`.
    """
    filled = with_text(tiers)
    if wanted:
        kinds = re.compile("|".join(re.escape(name.strip()) for name in wanted), re.IGNORECASE)
        chosen = [tier for tier in filled if _rest_of(tier.name, kinds) is not None]
    else:
        kinds = _KIND_OF_SPEECH
        chosen = [tier for tier in filled if not _KIND_OF_OTHER.search(tier.name.replace("_", " "))]
    chosen = [tier._replace(talker=tier.talker or _talker_in(tier.name, kinds)) for tier in chosen]
    if not wanted:
        chosen = _without_companions(chosen)
    _check_one_tier_each(chosen, are_named=bool(wanted))
    return chosen


def _rest_of(name: str, kinds: re.Pattern[str]) -> str | None:
    """Return what a name has before or after one of these kinds, or None if it has none."""
    name = name.strip()
    if kinds.fullmatch(name):
        return ""
    for separator in _SEPARATOR.finditer(name):
        before, after = name[: separator.start()], name[separator.end() :]
        if kinds.fullmatch(after):
            return before
        if kinds.fullmatch(before):
            return after
    return None


def _talker_in(name: str, kinds: re.Pattern[str]) -> str | None:
    if (rest := _rest_of(name, _KIND_OF_SPEECH)) is not None:
        return rest or None
    return _rest_of(name, kinds) or name.strip() or None


def _without_companions(tiers: list[Tier]) -> list[Tier]:
    """Where a talker has a tier named like a transcript, their other tiers are something else."""
    is_speech = [_rest_of(tier.name, _KIND_OF_SPEECH) is not None for tier in tiers]
    served = {tier.talker for tier, named in zip(tiers, is_speech, strict=True) if named}
    return [
        tier
        for tier, named in zip(tiers, is_speech, strict=True)
        if named or not served & {tier.talker, None}
    ]


def _check_one_tier_each(tiers: list[Tier], *, are_named: bool) -> None:
    """Two talkers never share all their times. A transcript and its translation do."""
    for number, tier in enumerate(tiers):
        for other in tiers[:number]:
            is_twin = not are_named and _text_spans(tier) == _text_spans(other)
            if tier.talker == other.talker or is_twin:
                raise InputError(
                    f"both {listing([repr(other.name), repr(tier.name)])} could hold one talker's "
                    "speech. Name the tiers to align (--tier, or `tiers` in Python)."
                )


def _text_spans(tier: Tier) -> list[tuple[float, float]]:
    rows = zip(tier.starts.tolist(), tier.ends.tolist(), tier.labels, strict=True)
    return [(start, end) for start, end, label in rows if label.strip()]
