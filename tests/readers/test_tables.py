import io

import pandas as pd
import pytest

import graphphon as gp
from tests.helpers import column, imported, noise

CLEAN = (
    "talker,talker.age,word,phone,start_time,end_time,AC,A,A.f0,f0.mean,F,ok\n"
    "001,31,Tea,t,0.5,0.625,0.55,0.625,201.5,180.25,T,true\n"
    "1,44,nan,k,1.5,1.75,1.6,1.7,,-3,F,false\n"
    "NA,,null,NA,2,2.25,,,,99.5,T,\n"
)
HEADER, BODY = CLEAN.split("\n", 1)
FRAME = pd.read_csv(
    io.StringIO(CLEAN), dtype={"talker": str}, keep_default_na=False, na_values=[""]
)


def saved(method, **options):
    buffer = io.BytesIO()
    getattr(FRAME, method)(buffer, index=False, **options)
    return buffer.getvalue()


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return imported(tmp_path_factory.mktemp("clean"), {"t.csv": CLEAN}, "t.csv")


def test_columns_go_to_their_nodes_and_identifiers_stay_text(clean):
    assert clean.tokens().table(
        "talker, talker.age, word, phone, duration, vot, A.f0, f0.mean, F, ok"
    ).astype(object).fillna("-").to_numpy().tolist() == [
        ["001", 31, "tea", "t", 0.125, 0.075, 201.5, 180.25, "T", True],
        ["1", 44, "nan", "k", 0.25, 0.1, "-", -3, "F", False],
        ["NA", "-", "null", "NA", 0.25, "-", "-", 99.5, "T", "-"],
    ]
    with pytest.raises(gp.QueryError, match="Rows of a token table have no order"):
        clean.tokens("next.phone = 't'")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.csv", HEADER.replace(",", ";") + "\n" + BODY.replace(",", ";").replace(".", ",")),
        ("t.csv", f"```csv\n{CLEAN}```"),
        ("t.tsv", CLEAN.replace(",", "\t")),
        ("t.txt", CLEAN.replace(",", "\t").encode("utf-16")),
        ("t.csv", "\ufeff" + CLEAN.replace("\n", "\r\n")),
        ("t.csv", "sep=,\nStops of study 2,,,\n\n" + CLEAN.replace("\n", "\n,,,\n\n")),
        (
            "t.csv",
            CLEAN.replace(",", " , ")
            .replace("talker ", " TALKER")
            .replace("start_time", "Start Time"),
        ),
        ("t.csv", CLEAN.replace("\n", ",,\n") + HEADER),
        ("t.csv", FRAME.to_csv(na_rep="NA")),
        ("t.xlsx", saved("to_excel", startrow=2, startcol=1)),
        ("t.parquet", saved("to_parquet")),
    ],
    ids=lambda value: value if len(value) < 12 else "",
)
def test_a_table_as_people_save_it_gives_the_clean_ones_graph(tmp_path, clean, name, content):
    corpus = imported(tmp_path, {name: content}, name)
    paths = "*", "talker.age * 1.0", "A.f0"
    pd.testing.assert_frame_equal(corpus.tokens().table(*paths), clean.tokens().table(*paths))


def test_a_dataframe_is_a_table_too_and_twice_is_once(tmp_path, clean):
    for _ in range(2):
        corpus = gp.import_corpus(FRAME, tmp_path / "s.gp")
    assert corpus.tokens().table("talker, vot, ok").equals(clean.tokens().table("talker, vot, ok"))


def test_rows_that_are_alike_are_two_tokens_and_own_properties_are_filled(tmp_path):
    table = "speaker,vot,stress,word_initial,id\na,61,1,TRUE,7\na,61,1,TRUE,7\n"
    corpus = imported(
        tmp_path, {"t.csv": table}, "t.csv", columns={"Speaker": "talker"}, time_unit="ms"
    )
    found = corpus.tokens("word_initial").table("vot, stress, table_id")
    assert found.to_numpy().tolist() == [[0.061, 1, 7]] * 2


def test_audio_is_relative_to_the_table_whatever_the_slashes(tmp_path):
    files = {
        "t/t.csv": "talker,audio,AC\na,..\\wav\\x.wav,0.2\na,../wav/x.wav,0.6",
        "wav/x.wav": noise(),
    }
    corpus = imported(tmp_path, files, "t/t.csv")
    assert column(corpus.nodes("Recording"), "name") == ["x"]
    assert corpus.tokens().measure("excitation").computed == 2


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("speaker,word\na,b", "no column `talker`.*--column speaker=talker"),
        ("talker,word\na,b\n\n,c", "row 4, column talker: an empty cell"),
        (
            "talker,start_time,end_time\na,500,625",
            "row 2, column end_time.*milliseconds or samples",
        ),
        ("talker,start_time,end_time\na,0,1\na,2,1", "row 3, column end_time.*before"),
        ("talker,AC,A\na,20,81", "row 2, column A.*milliseconds"),
        ("talker,audio,AC\na,x.wav,8000", "row 2, column AC.*past the end of its audio"),
        ("talker,vot\na,61", "column vot.*--time-unit ms"),
        ("talker,AC\na,0.1\na,about 2", "row 3, column AC: 'about 2' is not a number"),
        ('talker,F1\na,"1,234"\na,987', "row 2, column F1.*decimal comma or a thousands"),
        ("talker,word\na,b,c", "row 2 has 3 cells"),
        ('talker,word,x\na,"b,1\na,c,2\n', "row 2: a quote opens"),
        ('talker,word\na,"b\na,c\n', "row 2: a quote opens"),
        ("talker,F1,f1\na,1,2", "share a name"),
        ("talker,talker.age\na,1\na,2", "row 3, column talker.age.*same talker"),
        ("talker,A.f0\na,100", "the row has none"),
        ("talker,f0\na,1\nTotal,1", "row 3.*like a summary"),
        ("talker,word\n", "no rows"),
        ("", "empty"),
    ],
)
def test_a_wrong_table_names_its_file_row_and_cause(tmp_path, table, message):
    with pytest.raises(gp.InputError, match=f"t.csv.*{message}"):
        imported(tmp_path, {"t.csv": table, "x.wav": noise()}, "t.csv")


def test_a_workbook_with_two_tables_needs_a_sheet(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        FRAME.to_excel(book, sheet_name="all", index=False)
        FRAME[:1].to_excel(book, sheet_name="pilot", index=False)
    with pytest.raises(gp.InputError, match=r"all and pilot.*--sheet"):
        gp.import_corpus(tmp_path / "t.xlsx", tmp_path / "s.gp")
    assert (
        len(gp.import_corpus(tmp_path / "t.xlsx", tmp_path / "s.gp", sheet="pilot").tokens()) == 1
    )


def test_text_that_looks_like_a_formula_is_guarded_in_csv_and_comes_back(tmp_path):
    notes = ["=1+1", "-ing", "@SUM(A1)", "'=x", "@U", "-1.5", 'a,"b"\nc', "+1e+x|"]
    corpus = gp.import_corpus(pd.DataFrame({"talker": "a", "note": notes}), tmp_path / "s.gp")
    corpus.tokens().write(tmp_path / "t.csv", "talker, note")
    written = pd.read_csv(tmp_path / "t.csv").note.tolist()
    assert [text for text in written if text in notes] == ["@U", "-1.5", 'a,"b"\nc']
    assert (
        column(gp.import_corpus(tmp_path / "t.csv", tmp_path / "again.gp").tokens(), "note")
        == notes
    )
