"""ELAN's .eaf files. A tier's participant is its talker."""

from collections import defaultdict
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser, fromstring

import numpy as np

from graphphon.errors import InputError
from graphphon.readers.tier import Parsed, Tier

Spans = dict[str, tuple[float, float]]

_URL_ATTRIBUTES = ("RELATIVE_MEDIA_URL", "MEDIA_URL", "MEDIA_FILE")


class _NoDoctype(TreeBuilder):
    def doctype(self, *declaration: object) -> None:
        raise InputError("it declares a DOCTYPE, which could pull in other files. Remove that.")


class Medium(NamedTuple):
    """A linked audio or video file."""

    urls: tuple[str, ...]
    origin: float
    """The seconds into it at which the annotations' clock starts."""


def linked_media(path: str) -> list[Medium]:
    """Return the media in a file's header, audio first. A broken file fails later, when parsed."""
    collector = _MediaCollector()
    parser = XMLParser(target=collector)
    with suppress(OSError, ParseError, LookupError, ValueError), open(path, "rb") as file:
        while not collector.is_past_header and (block := file.read(4096)):
            parser.feed(block)
    return [*collector.audio, *collector.video]


class _MediaCollector(_NoDoctype):
    def __init__(self) -> None:
        super().__init__()
        self.audio: list[Medium] = []
        self.video: list[Medium] = []
        self.is_past_header = False

    def start(self, tag: Any, attributes: dict[Any, Any], /) -> Element:
        self.is_past_header |= tag in ("TIME_ORDER", "TIER")
        urls = tuple(filter(None, map(attributes.get, _URL_ATTRIBUTES)))
        if tag in ("HEADER", "MEDIA_DESCRIPTOR") and urls:
            is_audio = attributes.get("MIME_TYPE", "").startswith("audio")
            medium = Medium(urls, float(attributes.get("TIME_ORIGIN") or 0) / 1000)
            (self.audio if is_audio else self.video).append(medium)
        return super().start(tag, attributes)


def parse_elan(data: bytes, encoding: str | None = None) -> Parsed:
    """Return the tiers, on ELAN's own clock. XML names its encoding, so `encoding` is not used."""
    try:
        document = fromstring(data, XMLParser(target=_NoDoctype()))
        if document.tag != "ANNOTATION_DOCUMENT":
            raise InputError("it is XML, but not an ELAN file.")
        for medium in document.iterfind("HEADER/MEDIA_DESCRIPTOR"):
            float(medium.get("TIME_ORIGIN") or 0)
        return Parsed(_tiers(document))
    except InputError:
        raise
    except ParseError as error:
        raise InputError(f"line {error.position[0]}: it is not well-formed XML.") from None
    except (LookupError, CycleError, ValueError) as error:
        raise InputError(f"its annotations do not fit together, at {error.args[-1]!r}.") from None


def _tiers(document: Element) -> list[Tier]:
    slots = {
        slot.attrib["TIME_SLOT_ID"]: float(slot.get("TIME_VALUE", "nan")) / 1000
        for slot in document.iterfind("TIME_ORDER/TIME_SLOT")
    }
    elements = {tier.attrib["TIER_ID"]: tier for tier in document.iterfind("TIER")}
    parents = {name: {tier.get("PARENT_REF", "")} - {""} for name, tier in elements.items()}
    spans: Spans = {}
    tiers: dict[str, Tier] = {}
    for name in TopologicalSorter(parents).static_order():
        element = elements[name]
        spans |= _aligned(element.findall("*/ALIGNABLE_ANNOTATION"), slots)
        spans |= _referring(element.findall("*/REF_ANNOTATION"), spans)
        rows = [
            (*spans[found.attrib["ANNOTATION_ID"]], found.findtext("ANNOTATION_VALUE") or "")
            for found in element.iterfind("ANNOTATION/*")
        ]
        inherited = next((tiers[parent].talker for parent in parents[name]), None)
        talker = element.get("PARTICIPANT", "").strip() or inherited
        tiers[name] = Tier.from_rows(name, sorted(rows), talker=talker)
    return [tiers[name] for name in elements]


def _aligned(annotations: list[Element], slots: dict[str, float]) -> Spans:
    """Return their times. Boundaries that have none are spread evenly, as ELAN draws them."""
    edges = {
        found.attrib["ANNOTATION_ID"]: (
            found.attrib["TIME_SLOT_REF1"],
            found.attrib["TIME_SLOT_REF2"],
        )
        for found in annotations
    }
    following = dict(edges.values())
    for start in following:
        chain = [start, following[start]]
        while not np.isnan(slots[start]) and np.isnan(slots[chain[-1]]):
            chain.append(following[chain[-1]])
            if len(chain) > len(following) + 1:
                raise ValueError(start)
        if len(chain) > 2:
            times = np.linspace(slots[start], slots[chain[-1]], len(chain)).tolist()
            slots.update(zip(chain, times, strict=True))
    return {name: (slots[start], slots[end]) for name, (start, end) in edges.items()}


def _referring(annotations: list[Element], spans: Spans) -> Spans:
    """Return their times: each parent's span, shared out evenly among its children."""
    children: dict[str, dict[str, set[str]]] = defaultdict(dict)
    for found in annotations:
        previous = {found.get("PREVIOUS_ANNOTATION", "")} - {""}
        children[found.attrib["ANNOTATION_REF"]][found.attrib["ANNOTATION_ID"]] = previous
    shared: Spans = {}
    for parent, siblings in children.items():
        ordered = list(TopologicalSorter(siblings).static_order())
        times = np.linspace(*spans[parent], len(ordered) + 1).tolist()
        shared |= {name: (times[place], times[place + 1]) for place, name in enumerate(ordered)}
    return shared
