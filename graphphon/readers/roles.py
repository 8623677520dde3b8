"""Which tiers are words, phones and landmarks, and whose they are."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache

import numpy as np

from graphphon.errors import InputError, listing
from graphphon.readers.options import ReadingOptions
from graphphon.readers.tier import Tier

_USUAL_NAMES = {
    "word": r"words?|ort|ort-mau|wrd|mots?|wort|palabras?",
    "phone": r"phones?|phons?|phonemes?|phonetic|segments?|mau|phn",
}
_LONGEST = {"word": 60.0, "phone": 10.0}  # seconds, for the median interval


class UnrecognisedTiersError(InputError):
    pass


def assign_roles(tiers: list[Tier], options: ReadingOptions) -> list[Tier]:
    """Return the tiers with role and talker set. A tier with no role holds annotations."""
    if not any(tier.role for tier in tiers):
        headings = tuple((tier.name, tier.is_points, tier.talker) for tier in tiers)
        chosen = options.word_tier, options.phone_tier, options.vot_tier, options.burst_tier
        tiers = [
            Tier(name, tier.starts, tier.ends, tier.labels, tier.is_points, talker, role)
            for tier, (name, talker, role) in zip(tiers, _roles(headings, *chosen), strict=True)
        ]
    for tier in tiers:
        _check_times(tier)
    return tiers


@lru_cache(maxsize=256)
def _roles(
    headings: tuple[tuple[str, bool, str | None], ...], *chosen: str | None
) -> list[tuple[str, str | None, str | None]]:
    given = dict(zip(("word", "phone", "vot", "burst"), chosen, strict=True))
    patterns = {role: re.escape(_tidy(name)) for role, name in given.items() if name}
    patterns |= {role: usual for role, usual in _USUAL_NAMES.items() if role not in patterns}

    found = [_role(_tidy(name), points, talker, patterns) for name, points, talker in headings]
    talkers = {talker for _, talker, role in found if role and talker}
    found = [row if row[2] else _without_talker(*row[:2], talkers) for row in found]

    names = listing((repr(name) for name, _, _ in headings), most=30) or "none"
    counts = Counter((talker, role) for _, talker, role in found if role in _USUAL_NAMES)
    if not counts:
        raise UnrecognisedTiersError(
            f"no tier is named like a word or phone tier. Its tiers: {names}. "
            "Pick them with --word-tier and --phone-tier."
        )
    # In EMU's corpora the tier named Word holds word classes, and Text holds the words.
    rivals = {"Word", "Text", "Phoneme"} <= {name for name, _, _ in headings} and not given["word"]
    doubled = {role for (_, role), count in counts.items() if count > 1} | (
        {"word"} if rivals else set()
    )
    if doubled:
        raise InputError(
            f"more than one tier could hold the {listing(f'{role}s' for role in sorted(doubled))}. "
            f"Its tiers: {names}. Pick with {listing(f'--{r}-tier' for r in sorted(doubled))}, "
            "or rename tiers that share a name."
        )
    return found


def _role(
    name: str, is_points: bool, talker: str | None, patterns: dict[str, str]
) -> tuple[str, str | None, str | None]:
    """Match `words`, `Ann - words`, `words - Ann` and ELAN's `words@Ann`."""
    for role, pattern in patterns.items():
        if is_points and role != "burst":
            continue
        forms = [rf"(?P<tier>{pattern})(?:(?: - |@)(?P<talker>.+))?"]
        forms.append(rf"(?P<talker>.+?)(?: ?- | -{'|[-_]' if talker else ''})(?P<tier>{pattern})")
        for form in forms:
            if match := re.fullmatch(form, name, re.IGNORECASE):
                return match["tier"], talker or match["talker"], role
    return name, talker, None


def _without_talker(
    name: str, talker: str | None, talkers: set[str]
) -> tuple[str, str | None, None]:
    owner, _, rest = name.rpartition(" - ")
    if owner in talkers:
        return rest, owner, None
    rest, _, owner = name.partition("@")
    if owner and (talker or owner in talkers):
        return rest, talker or owner, None
    return name, talker or (name if name in talkers else None), None


def _tidy(name: str) -> str:
    return unicodedata.normalize("NFC", name.strip())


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
