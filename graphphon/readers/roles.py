"""Giving a file's tiers their roles, and checking that they hold what those roles need."""

import re

import numpy as np

from graphphon.errors import InputError, listing
from graphphon.phones.labels import UNNAMED
from graphphon.readers.options import ReadingOptions, listed
from graphphon.readers.tier import Tier
from graphphon.readers.tier_names import Heading, UnrecognisedTiersError, meanings_of

_LONGEST = {"word": 60.0, "phone": 10.0}  # seconds, for the median interval
# What VOT tools write in place of a phone: a sign, a value or a confidence.
_NOT_A_PHONE = re.compile(r"(?i)(pos|neg|vot|pred|prevoic).*|[-+]|[-+]?\.?\d[-+.\de]*")
_FEWEST_WORDS_IN_AN_UTTERANCE = 3


def assign_roles(tiers: list[Tier], options: ReadingOptions) -> list[Tier]:
    """Return the tiers with role and talker set. A tier with no role holds annotations."""
    if not any(tier.role for tier in tiers):
        tiers = _by_their_names(tiers, options)
    if options.pause_labels:
        tiers = [_with_blank_pauses(tier, listed(options.pause_labels)) for tier in tiers]
    if not any(tier.role == "phone" for tier in tiers):
        _refuse_utterances([tier for tier in tiers if tier.role == "word"])
        tiers = [*tiers, *(_as_phones(tier) for tier in tiers if tier.role == "vot")]
    for tier in tiers:
        _check_times(tier)
    return tiers


def _by_their_names(tiers: list[Tier], options: ReadingOptions) -> list[Tier]:
    headings = tuple(Heading(tier.name, tier.is_points, tier.talker) for tier in tiers)
    chosen = options.word_tier, options.phone_tier, options.vot_tier, options.burst_tier
    try:
        meanings = meanings_of(headings, *chosen)
    except UnrecognisedTiersError:
        if all(_holds_utterances(tier) or len(set(tier.labels)) < 3 for tier in tiers):
            _refuse_utterances(tiers)
        raise
    return [
        Tier(name, tier.starts, tier.ends, tier.labels, tier.is_points, talker, role)
        for tier, (name, talker, role, _) in zip(tiers, meanings, strict=True)
    ]


def _refuse_utterances(tiers: list[Tier]) -> None:
    """Stop if these tiers hold whole utterances, which must never be taken for words."""
    if any(map(_holds_utterances, tiers)):
        raise UnrecognisedTiersError(
            f"its tiers hold utterances, not words: {listing(repr(t.name) for t in tiers)}. "
            "They need a forced aligner first: run `graphphon align SOURCE OUT`, and import OUT."
        )


def _holds_utterances(tier: Tier) -> bool:
    lengths = [len(label.split()) for label in tier.labels if label.strip()]
    return sum(length >= _FEWEST_WORDS_IN_AN_UTTERANCE for length in lengths) * 3 > len(lengths)


def _with_blank_pauses(tier: Tier, pauses: list[str]) -> Tier:
    if tier.role not in ("word", "phone"):
        return tier
    return tier._replace(labels=["" if text.strip() in pauses else text for text in tier.labels])


def _as_phones(vots: Tier) -> Tier:
    """Make a token of each VOT interval, in a file that has no phones to attach them to."""
    labels = [UNNAMED if _NOT_A_PHONE.fullmatch(text.strip()) else text for text in vots.labels]
    return vots._replace(labels=labels, role="phone")


def _check_times(tier: Tier) -> None:
    if not tier.labels:
        return
    with np.errstate(invalid="ignore", over="ignore"):
        durations = tier.ends - tier.starts
    longest = _LONGEST.get(tier.role or "", 1e9)
    if durations.min() > -1e-5 and durations.max() < longest:
        return
    if len(bad := np.flatnonzero(~(np.isfinite(durations) & (durations > -1e-5)))):
        raise InputError(
            f"tier {tier.name!r}, interval {bad[0] + 1}: it runs from {tier.starts[bad[0]]:g} to "
            f"{tier.ends[bad[0]]:g}. Each interval needs two times, the end not before the start."
        )
    labelled = durations[[bool(label.strip()) for label in tier.labels]]
    if len(labelled) and (typical := np.median(labelled)) > longest and len(labelled) > 1:
        raise InputError(
            f"tier {tier.name!r}, interval {durations.argmax() + 1}: its {tier.role}s typically "
            f"last {typical:g} s. The times may be in milliseconds or samples, not seconds."
        )
