import pytest

from graphphon.errors import InputError
from graphphon.readers.dictionary import read_dictionary
from tests.helpers import write

ENTRIES = "my\tM AY1\ntea\tT IY1\n"


@pytest.mark.parametrize(
    "text",
    [
        f"My dictionary of English\n\n{ENTRIES}",
        f"Exported 2024-05-01\nword\tphones\n{ENTRIES}",
        f"{ENTRIES}Total\t20\n",
    ],
)
def test_titles_and_totals_are_no_entries(tmp_path, caplog, text):
    entries = read_dictionary(write(tmp_path / "d.txt", text))
    assert entries.to_numpy().tolist() == [["my", "M AY1"], ["tea", "T IY1"]]
    assert "passed over" in caplog.text


@pytest.mark.parametrize("text", ["香\tx iang\n你\tn i", "water\twota\nto\ttu\ntent\ttent\na\ta"])
def test_long_phones_are_no_title(tmp_path, text):
    assert len(read_dictionary(write(tmp_path / "d.txt", text))) == len(text.splitlines())


@pytest.mark.parametrize("separator", ["\t", " "])
@pytest.mark.parametrize("value", ["n/a", "NA", "50%"])
def test_a_probability_that_is_no_number_is_refused(tmp_path, separator, value):
    text = f"my|0.5|M AY1\ntea|{value}|T IY1\nkey|1|K IY1".replace("|", separator)
    with pytest.raises(InputError, match=f"line 2: '{value}' stands where"):
        read_dictionary(write(tmp_path / "d.txt", text))


def test_a_column_of_remarks_is_not_taken_for_phones(tmp_path):
    with pytest.raises(InputError, match="line 2: 'ok' stands in a column after"):
        read_dictionary(write(tmp_path / "d.txt", "my\tM AY1\t\ntea\tT IY1\tok"))
