import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import soundfile
from matplotlib.figure import Figure

import graphphon as gp
from benchmarks import cases
from graphphon.acoustics.spectra import band_centres, erb_rate, window_spectra
from graphphon.errors import AnalysisError
from tests.helpers import column, imported, noise, spoken

DIMENSIONS = ["dim1", "dim2"]
VOWELS = "phone.is_vowel AND talker < 's05'"


def test_a_windows_spectrum_peaks_at_its_tone_and_keeps_its_level():
    time = np.arange(4800) / 16_000
    tones = np.where(time < 0.15, np.sin(2000 * np.pi * time), 0.1 * np.sin(2000 * np.pi * time))
    starts = np.array([[0.05, 0.2]])
    loud, quiet = window_spectra(tones.astype("f4"), 16_000, starts, starts + 0.05)[0]
    assert loud.argmax() == np.abs(band_centres(16_000) - erb_rate(1000)).argmin()
    assert loud.max() - quiet.max() == pytest.approx(20, abs=0.1)


def test_windows_follow_the_kind_of_sound_and_the_user_is_told(study, caplog):
    caplog.set_level("INFO")
    for where, said in (
        ("phone.manner = 'nasal'", "each third of the token"),
        ("phone IN ('T', 'K')", "the onset of voicing, and VOT"),
        ("phone IN ('T', 'S', 'IY')", "each third of other tokens"),
    ):
        tokens = study.tokens(f"{where} AND talker <= 's02'")
        graph = tokens.similarity_graph()
        assert said in caplog.text
        assert len(graph.eigenmap().coordinates) + len(graph.left_out) == len(tokens)
    assert not graph.left_out


def test_a_space_reads_itself_and_places_each_token_alone(study):
    graph = study.tokens(VOWELS).similarity_graph()
    space, new = graph.eigenmap(), study.tokens("phone.is_vowel AND talker = 's05'")
    degrees, points = graph.to_scipy().sum(axis=1), space.coordinates[DIMENSIONS].to_numpy()
    np.testing.assert_allclose(degrees @ points**2 / degrees.sum(), 1 / space.eigenvalues, 1e-3)

    shares = space.diagnostics()
    assert (shares["phone"] > 0.8).all() and (shares["talker"] < 0.1).all()
    scores = space.evaluate("phone").set_index("model")["accuracy"]
    assert scores["eigenmap"] > 0.7 > 0.3 > scores["shuffled audio"]
    space.save("vowels", projected=(together := space.project(new)))
    alone = study.space("vowels").project(new.where("phone = 'IY'")).set_index("id")[DIMENSIONS]
    np.testing.assert_allclose(alone, together.set_index("id").loc[alone.index, DIMENSIONS], 1e-9)

    panels = space.plot_dimension(1, ax=Figure().subplots())
    first = space.coordinates.nlargest(1, "dim1")["id"].item()
    ticks = {tick.get_text(): tick.get_position()[0] for tick in panels[0].get_xticklabels()}
    assert ticks["1"] == pytest.approx(erb_rate(1000))
    assert len(panels[1].lines) == 5 and f"id {first}" in panels[-1].texts[1].get_text()


@pytest.mark.parametrize("method", ["smooth", "poster"])
def test_a_dimension_that_is_talkers_is_announced(study, run, method):
    options = ["--group-by", "word", "--align-by", "talker", "--mu", 0.01, "--method", method]
    train = "phone = 'IY' AND talker <= 's02'"
    _, _, notes = run("embed", study.path, "--train", train, *options, "--name", "bad")
    assert "Dimension 1 mostly tells talkers apart" in notes and "farthest" in notes
    assert "mostly tells talkers apart" in study.space("bad")._repr_html_()


def test_a_space_goes_out_of_date_with_its_talkers_voices_and_not_with_others(tmp_path):
    words = spoken("see:S,IY1 she:SH,IY1")
    files = {f"{who}/x.TextGrid": words for who in "abc"} | {"a/y.TextGrid": spoken("ah:AA1")}
    sounds = {name.replace("TextGrid", "wav"): noise(seed=at) for at, name in enumerate(files)}
    corpus = imported(tmp_path, files | sounds)
    space = (
        corpus.tokens("phone.manner = 'fricative' AND talker != 'c'").similarity_graph().eigenmap()
    )
    space.save("sibilants")
    for name, is_stale in (("c/x.wav", False), ("a/y.wav", True)):
        path = next(tmp_path.rglob(name))
        samples, rate = soundfile.read(path)
        soundfile.write(path, samples[::-1], rate)
        reopened = gp.open(corpus.path)
        assert reopened.space("sibilants").is_stale == is_stale
        assert reopened.info()["results"]["sibilants"]["stale"] == is_stale


def test_stored_paths_are_features_and_changing_one_outdates_the_space(study):
    tokens = study.tokens(VOWELS)
    rows = tokens.table("id, duration, talker, word || slot AS key")
    rows["rating"] = np.where(rows.index == 0, np.nan, rows.index % 7)
    study.annotate("Token", rows[["id", "rating"]])
    graph = tokens.similarity_graph(features=["rating", "ln(duration)"])
    assert graph.left_out.ids == {"with no rating": [rows["id"][0]]}

    space, rows = graph.eigenmap(), rows[1:]
    features = np.column_stack([rows["rating"], np.log(rows["duration"])])
    model = gp.AlignedEigenmap().fit(features, talkers=rows["talker"], words=rows["key"])
    np.testing.assert_allclose(space.coordinates[DIMENSIONS], model.embedding_, atol=1e-4)
    space.save("rated")
    assert not study.space("rated").is_stale
    study.annotate("Token", rows[["id"]][:1].assign(rating=100.0), replace=True)
    assert study.space("rated").is_stale
    with pytest.raises(gp.AnalysisError, match="must be numbers"):
        tokens.similarity_graph(features=["word"])
    with pytest.raises(gp.AnalysisError, match="Did you mean spectra"):
        tokens.similarity_graph(features="spectrum")


def test_a_function_gives_features_and_is_asked_for_again_after_reopening(study):
    def crossings(samples, rate):
        return [np.diff(np.sign(part)).std() for part in np.array_split(samples, 3)]

    train, new = (study.tokens(f"phone IN ('S', 'IY') AND talker {t} 's03'") for t in "<=")
    space = train.similarity_graph(features=crossings).eigenmap()
    assert space.diagnostics()["phone"][0] > 0.8
    space.save("own")
    with pytest.raises(gp.AnalysisError, match="pass it again"):
        study.space("own").project(new)
    again = study.space("own").project(new, function=crossings)
    pd.testing.assert_frame_equal(again, space.project(new))
    with pytest.raises(gp.AnalysisError, match="as many for every token"):
        train.similarity_graph(features=lambda samples, rate: samples)


def test_a_substitution_lands_with_its_sound_and_heads_the_ranking(study, tmp_path):
    stops = study.tokens("phone IN ('T', 'K') AND word_initial")
    parts = stops.where("talker < 's05'"), stops.where("talker = 's05'")
    landed, n_first, count = cases.substitution(*parts, "K", "T", tmp_path / "changed.gp")
    assert landed >= 0.9 and n_first == count == 1

    corpus = gp.open(tmp_path / "changed.gp")
    space = corpus.tokens("talker LIKE 's%'").similarity_graph().eigenmap()
    placed = space.project(corpus.tokens())
    top = space.unusual_words(placed)[:5]
    assert top[["talker", "phone", "sounds_like"]].drop_duplicates().to_numpy().tolist() == [
        ["changed s05", "K", "T"]
    ]
    assert top["rank"].tolist() == [1, 2, 3, 4, 5]
    assert set(space.word_agreement(placed)["phone"][:5]) == {"K"}


def test_real_vowels_are_told_apart_far_better_than_by_pca(real_data, tmp_path):
    corpus = gp.import_corpus(real_data / "hillenbrand" / "tokens.csv", tmp_path / "vowels.gp")
    space = corpus.tokens().similarity_graph().eigenmap()
    scores = space.evaluate().set_index("model")["accuracy"]
    assert scores["eigenmap"] > 0.75 > 0.6 > scores["PCA"]
    assert column(corpus.tokens(), "count(spectra)") == [552]


@pytest.fixture
def nasals(study):
    return study.tokens("phone.manner = 'nasal' AND talker <= 's03'")


def test_evaluate_refuses_labels_that_could_only_score_zero(nasals):
    space = nasals.similarity_graph().eigenmap()
    for path, reason in (
        ("duration", "is a measurement"),
        ("talker", "no two talkers share a value"),
        ("phone, word", "one path"),
    ):
        with pytest.raises(AnalysisError, match=reason):
            space.evaluate(path)
    median = nasals.table("duration")["duration"].median()
    assert space.evaluate(f"duration > {median}")["accuracy"][0] > 0.5


def test_tokens_that_were_not_projected_are_refused_with_the_way_out(nasals):
    space = nasals.similarity_graph().eigenmap()
    for given in (nasals, nasals.table("id")):
        for use in (space.plot, space.outliers, lambda given: space.save("n", projected=given)):
            with pytest.raises(AnalysisError, match=r"space\.project\(tokens\)"):
                use(given)


def test_rankings_name_their_rows_truly_and_drop_no_word_silently(nasals, caplog):
    space = nasals.similarity_graph().eigenmap()
    word, phones = space.tokens["word"][0], space.tokens["phone"].unique()
    assert len(space.unusual_talkers(words=[word.upper(), "zebra"], phone=phones)) == 3
    assert "Left out 'zebra'" in caplog.text

    by_phone = nasals.similarity_graph(align_by="phone").eigenmap().word_agreement()
    assert sorted(by_phone["alignment"]) == sorted(phones)
    words = space.tokens.groupby("phone")["word"].nunique()[by_phone["phone"]]
    assert words.max() > 1 and by_phone["word"].isna().tolist() == (words > 1).tolist()


def test_embed_checks_a_name_first_and_says_what_a_saved_space_ignores(study, nasals, run):
    error, _, notes = run("embed", study.path, "--train", "phone = 'N'", "--name", "my space")
    assert "cannot name a space" in error and "Features" not in notes
    nasals.similarity_graph().eigenmap().save("nasals")
    assert "each third" in (methods := str(study.provenance("nasals"))) and "burst" not in methods
    assert "Ignored" not in run("embed", study.path, "--name", "nasals")[2]
    notes = run("embed", study.path, "--name", "nasals", "--dimensions", 8, "--no-sharpen")[2]
    assert "Ignored --no-sharpen and --dimensions" in notes


def test_a_word_that_an_old_store_folded_is_found_by_its_spelling(study, nasals):
    space = nasals.similarity_graph().eigenmap()
    assert "Out of date" not in space._repr_html_()
    with study.store.transaction() as change:
        words = change.read("Word").to_pandas()
        is_renamed = words["text"] == space.tokens["word"][0]
        words.loc[is_renamed, ["text", "is_lowered"]] = "masse", False
        change.replace("Word", pa.Table.from_pandas(words, change.read("Word").schema))
    assert "Out of date" in space._repr_html_()

    space = nasals.similarity_graph().eigenmap()
    assert len(space.unusual_talkers(words="Maße")) == 3
    assert "masse" in space.plot_word("Maße", ax=Figure().subplots())[0].get_title()
