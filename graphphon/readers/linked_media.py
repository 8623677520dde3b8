"""Finding the media that an ELAN file links to, wherever the folder has been since."""

import os
import re
import unicodedata
from collections.abc import Iterator, Mapping
from urllib.parse import unquote

from graphphon.readers.elan import Medium, linked_media
from graphphon.readers.files import split_name
from graphphon.readers.pairing import AUDIO_EXTENSIONS, Pairing


def follow_links(
    elan_file: str, by_stem: Pairing | None, sounds: Mapping[str, list[str]]
) -> tuple[Pairing | None, float]:
    """Return an ELAN file's audio, and the time in that audio at which ELAN's clock starts.

    Args:
        elan_file: its path.
        by_stem: the audio that has the ELAN file's own stem, for when no link leads anywhere.
        sounds: the audio files of the source or of `--audio`, by their stem in lower case.
    """
    folder, media = os.path.dirname(elan_file), linked_media(elan_file)
    for medium in media:
        for path in _candidates(folder, medium, by_stem, sounds):
            if split_name(path)[2] in AUDIO_EXTENSIONS and os.path.isfile(path):
                return Pairing(path), medium.origin
    return by_stem, media[0].origin if media else 0.0


def _candidates(
    folder: str, medium: Medium, by_stem: Pairing | None, sounds: Mapping[str, list[str]]
) -> Iterator[str]:
    """Yield where the medium may be, or its soundtrack: audio with the same stem."""
    written = [_as_path(url) for url in medium.urls]
    spellings = list(dict.fromkeys([*map(unquote, written), *written]))
    relative = [path for path in spellings if not os.path.isabs(path)]
    yield from (os.path.normpath(os.path.join(folder, path)) for path in relative)

    stems = [
        unicodedata.normalize("NFC", os.path.splitext(os.path.basename(p))[0]) for p in spellings
    ]
    for stem in stems:
        namesakes = sounds.get(stem.lower(), [])
        yield from (path for path in namesakes if os.path.dirname(path) == folder)
    # A copy of a corpus still names the original's audio, so its own namesakes come first.
    for stem in stems:
        namesakes = sounds.get(stem.lower(), [])
        if by_stem and by_stem.path in namesakes:
            yield by_stem.path
        if len(namesakes) == 1:
            yield namesakes[0]
    yield from (os.path.normpath(path) for path in spellings if os.path.isabs(path))


def _as_path(url: str) -> str:
    """Return the path in file:///C:/a.wav, file:/./a.wav, file:../a.wav or ..\\a.wav."""
    path = re.sub(r"(?i)^file:(//(localhost)?(?=/))?", "", url.strip().replace("\\", "/"))
    return re.sub(r"^/+(?=\.\.?/|[A-Za-z]:)", "", path)
