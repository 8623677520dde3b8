"""Files as other programs write them: ELAN's links, VOT tools' grids and old encodings."""

import sys

import pytest

import graphphon as gp
from graphphon.readers.dictionary import read_dictionary
from graphphon.readers.files import decode
from graphphon.readers.textgrid import parse_textgrid
from tests.helpers import TIERS, column, grid_bytes, imported, noise, spoken, write


def elan(*media):
    descriptors = "".join(f"<MEDIA_DESCRIPTOR {attributes}/>" for attributes in media)
    return (
        f"<ANNOTATION_DOCUMENT><HEADER>{descriptors}</HEADER><TIME_ORDER>"
        '<TIME_SLOT TIME_SLOT_ID="a" TIME_VALUE="100"/>'
        '<TIME_SLOT TIME_SLOT_ID="b" TIME_VALUE="400"/></TIME_ORDER>'
        '<TIER TIER_ID="words" PARTICIPANT="A"><ANNOTATION>'
        '<ALIGNABLE_ANNOTATION ANNOTATION_ID="1" TIME_SLOT_REF1="a" TIME_SLOT_REF2="b">'
        "<ANNOTATION_VALUE>tea</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION></TIER>"
        "</ANNOTATION_DOCUMENT>"
    )


def test_linked_media_are_followed_in_every_spelling_each_with_its_own_origin(tmp_path):
    outside = write(tmp_path / "outside/far.wav", noise())
    gone = 'MEDIA_URL="file:///C:/gone/my%20rec.wav"'
    video = 'MIME_TYPE="video/mp4" MEDIA_URL="file:///gone/my rec.mp4" TIME_ORIGIN="500"'
    lost = 'MIME_TYPE="audio/x-wav" MEDIA_URL="file:///gone/lost.wav" TIME_ORIGIN="300"'
    links = [
        ([f'MIME_TYPE="audio/x-wav" {gone}'], "my rec.wav", 0.1),
        (['MIME_TYPE="audio/wav" RELATIVE_MEDIA_URL="./my%20rec.wav"'], "my rec.wav", 0.1),
        (['MIME_TYPE="audio/*" RELATIVE_MEDIA_URL="file:/./my rec.wav"'], "my rec.wav", 0.1),
        (['MIME_TYPE="unknown" RELATIVE_MEDIA_URL=".\\media\\b.flac"'], "b.flac", 0.1),
        ([f'MIME_TYPE="audio/x-wav" MEDIA_URL="{outside.as_uri()}"'], "far.wav", 0.1),
        ([video], "my rec.wav", 0.6),
        ([video, f'MIME_TYPE="audio/x-wav" {gone} TIME_ORIGIN="200"'], "my rec.wav", 0.3),
        ([lost, f'MIME_TYPE="audio/x-wav" {gone} TIME_ORIGIN="50"'], "my rec.wav", 0.15),
    ]
    files = {f"{number}.eaf": elan(*media) for number, (media, _, _) in enumerate(links)}
    corpus = imported(tmp_path, files | {"my rec.wav": noise(), "media/b.flac": noise()})
    found = corpus.nodes("WordToken").table("recording.audio, start_time").to_numpy().tolist()
    assert [(path.split("/")[-1], start) for path, start in found] == [row[1:] for row in links]


def test_a_link_is_followed_into_the_audio_folder(tmp_path):
    write(tmp_path / "sounds/2019/rec.wav", noise())
    files = {"a.eaf": elan('MIME_TYPE="audio/x-wav" MEDIA_URL="file:///gone/rec.wav"')}
    corpus = imported(tmp_path, files, audio=tmp_path / "sounds")
    assert column(corpus.nodes("Recording"), "duration") == [1]


@pytest.mark.parametrize(("seconds", "is_paired"), [(1.034, True), (1.5, False)])
def test_audio_next_door_may_be_a_little_longer_than_its_grid(tmp_path, seconds, is_paired):
    files = {"aligned/s1/x.TextGrid": TIERS, "input/s1/x.wav": noise(seconds)}
    summary = str(imported(tmp_path, files, "aligned").last_import)
    assert ("with no audio" not in summary) == is_paired
    assert ("passed over for a length" not in summary) == is_paired


@pytest.mark.parametrize("name", ["x.m4a", "x.wav"])
def test_audio_in_a_format_that_cannot_be_read_is_refused(tmp_path, name):
    with pytest.raises(gp.InputError, match=f"its audio {name} cannot be read. Convert it"):
        imported(tmp_path, {"x.TextGrid": TIERS, name: b"\0\0\0\x20ftypM4A " * 100})


def test_a_folder_of_transcripts_is_sent_to_the_aligner(tmp_path):
    with pytest.raises(gp.InputError, match="graphphon align"):
        imported(tmp_path, {"s1/x.wav": noise(), "s1/x.lab": "a cup of tea"})


def test_the_grids_of_vot_tools_import_with_their_signs(tmp_path):
    marks = {
        "drvot_predPOS": ("VOT", "POS_VOT", 0.06),
        "drvot2_predNEG": ("VOT", "NEG_VOT", -0.06),
        "autovot": ("AutoVOT", "neg 512.3", -0.06),
        "doubtful": ("AutoVOT", "-512.3", 0.06),
        "getvot": ("vot", "neg", -0.06),
        "value": ("vot", "-60.02", -0.06),
        "labelled": ("vot", "t", 0.06),
    }
    files = {
        f"s1/{stem}.TextGrid": {tier: [(0.0, 0.12, ""), (0.12, 0.18, label)]}
        for stem, (tier, label, _) in marks.items()
    }
    corpus = imported(tmp_path, files | {"s1/drvot.wav": noise()})
    found = dict(corpus.tokens().table("recording, vot").to_numpy().tolist())
    assert found == {stem: vot for stem, (_, _, vot) in marks.items()}
    assert column(corpus.tokens("phone = 't'"), "recording") == ["labelled"]
    assert column(corpus.tokens("recording.duration = 1"), "recording") == ["drvot_predPOS"]


@pytest.mark.parametrize("padding", [b"", b" "])
@pytest.mark.parametrize(
    ("word", "encoding"), [("été", "mac-roman"), ("вода", "windows-1251"), ("你好", "gbk")]
)
def test_an_encoding_can_be_named_and_leaves_unicode_alone(word, encoding, padding):
    for written_in in (encoding, "utf-8"):
        data = grid_bytes(spoken(f"{word}:a"), encoding=written_in) + padding
        parsed = parse_textgrid(data, encoding)
        assert (parsed.tiers[0].labels, any(parsed.notes)) == ([word], False)


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("word", ["été", "tea"])
def test_utf16_needs_no_byte_order_mark(encoding, word):
    text = grid_bytes(spoken(f"{word}:a")).decode()
    assert decode(text.encode(encoding)) == (text, None)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow only Unicode names")
def test_a_name_that_is_not_unicode_is_refused_with_its_cause(tmp_path):
    with pytest.raises(gp.InputError, match="is not in UTF-8"):
        imported(tmp_path, {"Zo\udceb/x.TextGrid": TIERS})


def test_a_file_that_is_not_unicode_is_named(tmp_path):
    files = {"old.TextGrid": grid_bytes(spoken("été:e"), encoding="latin-1"), "new.TextGrid": TIERS}
    summary = str(imported(tmp_path, files).last_import)
    assert "1 file not in Unicode, read as Latin-1 (--encoding names another): old." in summary


@pytest.mark.parametrize("time", ["abc", "", "--undefined--"])
def test_a_time_that_is_no_number_is_named_with_its_line(time):
    text = grid_bytes().decode().replace("xmax = 0.4", f"xmax = {time}")
    line = text[: text.index(f"xmax = {time}\n")].count("\n") + 1
    with pytest.raises(gp.InputError, match=f"line {line}: expected a number for xmax"):
        parse_textgrid(text.encode())


@pytest.mark.parametrize(
    ("text", "forms"),
    [
        ("a\t1\tAH0\ntea\t1\t0.2\t1\t1.5\tT IY1", ["AH0", "T IY1"]),
        ("a 1 AH0\ntea 0.5 T IY1\nkey K IY1", ["AH0", "T IY1", "K IY1"]),
        ("a\t1\neight\t1 t\nday\t1\td 1\ncart\tk # t", ["1", "1 t", "d 1", "k # t"]),
        ('"a"\t"0,5"\t"AH0"\neight\t"e t', ["AH0", '"e t']),
        ("eight 1 t\nday d 1", ["1 t", "d 1"]),
        ("eight 1 1 t\nday 1 d 1", ["1 t", "d 1"]),
    ],
)
def test_a_probability_is_no_phone_and_a_digit_phone_is_no_probability(tmp_path, text, forms):
    assert read_dictionary(write(tmp_path / "d.txt", text))["labels"].tolist() == forms
