"""What tiers' names say: which hold words, phones and landmarks, and whose they are."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from graphphon.errors import InputError, listing
from graphphon.readers.options import listed

ROLES = ("word", "phone", "vot", "burst")

_USUAL_NAMES = {
    # Beside another name, MOT is a child's mother and not French for "word".
    "word": r"words?|ort|ort-mau|wrd|mots|^mot$|(?-i:[Mm]ot)|wort|palabras?",
    "phone": r"phones?|phons?|phonemes?|phonetic|segments?|mau|phn",
}
_USUAL_VOT_NAMES = r"vot|autovot"
_BETWEEN = r"[-–—_ :./|@]+"
# The first two spell a talker's tier beyond doubt. The others could be `word_class` or `KAN-MAU`.
_PLAIN_FORMS = (
    r"(?P<tier>%s)(?:(?: - |@)(?P<talker>.+))?",
    r"(?P<talker>.+?)(?: ?- | -)(?P<tier>%s)",
)
_LOOSE_FORMS = (
    rf"(?P<tier>%s){_BETWEEN}(?P<talker>[^(\[].*)",
    r"(?P<tier>%s) ?[(\[](?P<talker>.+)[)\]]",
    rf"(?P<talker>.+?){_BETWEEN}(?P<tier>%s)",
    r"(?P<tier>%s)(?P<talker>\d+|(?-i:(?<=[a-z])[A-Z]\w*))",
    r"(?P<talker>.+?)(?-i:(?=[A-Z][a-z]))(?P<tier>%s)",
)
_CODE = re.compile(r"[A-Z]{1,2}|[A-Za-z]+\d+")
_NOBODY = re.compile(
    r"mfa|maus|fave|auto|manual|hand|aligned|corrected|target|actual|ipa|sampa|arpa|kan|tier|"
    r"level|labels?|final|new|old|orig(inal)?",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(
    r"(speaker|spkr?|talker|voice|locuteur|sprecher|hablante)[ _-]?(0*\d|[a-z])?|"
    r"interviewe[er]|participant|informant|subject|left|right|ch(an(nel)?)?[ _-]?\d",
    re.IGNORECASE,
)


class UnrecognisedTiersError(InputError):
    pass


class Heading(NamedTuple):
    name: str
    is_points: bool
    talker: str | None


class Meaning(NamedTuple):
    name: str
    """Without the talker's."""
    talker: str | None
    role: str | None = None
    rank: int = 0
    """Of the name among those that could hold this role. The lowest in a file wins."""


@lru_cache(maxsize=256)
def meanings_of(headings: tuple[Heading, ...], *chosen: str | None) -> list[Meaning]:
    """Return what each tier is. `chosen` has the user's names for each of `ROLES`, if any."""
    given = dict(zip(ROLES, chosen, strict=True))
    patterns = _patterns(given)
    found = [_meaning(heading, patterns, _PLAIN_FORMS) for heading in headings]
    loose = [_meaning(heading, patterns, _PLAIN_FORMS + _LOOSE_FORMS) for heading in headings]
    if not _speech_roles(found) and _are_talkers_tiers(loose, headings, given):
        is_alone = len({talker for talker, _ in _speech_roles(loose)}) == 1
        found = [row._replace(talker=None) if _is_nobody(row, is_alone) else row for row in loose]
    elif _speech_roles(found):
        owners = {row.talker for row in found if row.role and row.talker}
        owners |= {heading.talker for heading in headings if heading.talker}
        taken = {(row.talker, row.role) for row in found}
        found = [
            other if other.talker in owners and (other.talker, other.role) not in taken else row
            for row, other in zip(found, loose, strict=True)
        ]
    if not any(row.role in ("word", "phone", "vot") for row in found):
        vot = [("vot", _USUAL_VOT_NAMES)]
        found = [_meaning(heading, [*patterns, *vot], _PLAIN_FORMS) for heading in headings]

    best = {}
    for row in sorted(found, key=lambda row: -row.rank):
        best[row.talker, row.role] = row.rank
    found = [
        row._replace(role=None) if row.rank > best[row.talker, row.role] else row for row in found
    ]
    _check(found, headings, given)
    talkers = {row.talker for row in found if row.role and row.talker}
    return [row if row.role else _without_talker(row, talkers) for row in found]


def is_named(tier: str, option: str) -> bool:
    return tier.casefold() in (_tidy(name).casefold() for name in listed(option))


def is_placeholder(talker: str) -> bool:
    """Say whether a name is a part that anybody can play, such as Speaker1 or Interviewer."""
    return _PLACEHOLDER.fullmatch(talker) is not None


def _patterns(given: dict[str, str | None]) -> list[tuple[str, str]]:
    """Return roles with a pattern for their tier's name: the user's first, then the usual ones."""
    marks_first = ("vot", "burst", "word", "phone")
    named = [(role, re.escape(_tidy(name))) for role in marks_first for name in listed(given[role])]
    return [*named, *_USUAL_NAMES.items()]


def _meaning(heading: Heading, patterns: list[tuple[str, str]], forms: tuple[str, ...]) -> Meaning:
    name = _tidy(heading.name)
    for rank, (role, pattern) in enumerate(patterns):
        if heading.is_points and role != "burst":
            continue
        for form in forms:
            if match := re.fullmatch(form % pattern, name, re.IGNORECASE):
                return Meaning(match["tier"], heading.talker or match["talker"], role, rank)
    return Meaning(name, heading.talker)


def _speech_roles(meanings: list[Meaning]) -> Counter[tuple[str | None, str | None]]:
    return Counter((row.talker, row.role) for row in meanings if row.role in _USUAL_NAMES)


def _are_talkers_tiers(
    loose: list[Meaning], headings: tuple[Heading, ...], given: dict[str, str | None]
) -> bool:
    """Say whether names such as `A_words` are talkers', unlike `words-pos`."""
    if any(heading.talker for heading in headings) or given["word"] or given["phone"]:
        return True
    n_roles = Counter(talker for talker, _ in _speech_roles(loose))
    are_codes = all(_CODE.fullmatch(talker or "") for talker in n_roles)
    return 2 in n_roles.values() or (len(n_roles) > 1 and are_codes)


def _is_nobody(row: Meaning, is_alone: bool) -> bool:
    name = row.talker or ""
    is_tiers_number = is_alone and re.fullmatch(r"\d", name) is not None
    return is_tiers_number or _NOBODY.fullmatch(name) is not None


def _without_talker(row: Meaning, talkers: set[str]) -> Meaning:
    """Find the owner of any other tier among those who have words or phones."""
    if row.name in talkers:
        return row._replace(talker=row.talker or row.name)
    for talker in sorted(talkers, key=len, reverse=True):
        own = re.escape(talker)
        forms = (rf"{own}{_BETWEEN}(.+)", rf"(.+?){_BETWEEN}{own}", rf"(.+?) ?[(\[]{own}[)\]]")
        for form in forms:
            if row.talker in (None, talker) and (match := re.fullmatch(form, row.name)):
                return Meaning(match[1], talker)
    if row.talker:
        return row._replace(name=row.name.partition("@")[0] or row.name)
    return row


def _check(
    found: list[Meaning], headings: tuple[Heading, ...], given: dict[str, str | None]
) -> None:
    names = listing((repr(heading.name) for heading in headings), most=30) or "none"
    if not any(row.role in ("word", "phone", "vot") for row in found):
        raise UnrecognisedTiersError(
            f"no tier is named like a word or phone tier. Its tiers: {names}. "
            "Pick them with --word-tier and --phone-tier."
        )
    doubled = {str(role) for (_, role), count in _speech_roles(found).items() if count > 1}
    # In EMU's corpora the tier named Word holds word classes, and Text holds the words.
    if {"Word", "Text", "Phoneme"} <= {heading.name for heading in headings} and not given["word"]:
        doubled.add("word")
    if doubled:
        raise InputError(
            f"more than one tier could hold the {listing(f'{role}s' for role in sorted(doubled))}. "
            f"Its tiers: {names}. Pick with {listing(f'--{r}-tier' for r in sorted(doubled))}, "
            "or rename tiers that share a name."
        )


def _tidy(name: str) -> str:
    return unicodedata.normalize("NFC", name.strip())
