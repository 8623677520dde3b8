import numpy as np
import pandas as pd
import pytest

import graphphon as gp
from tests.helpers import column, imported, noise, spoken, write

STOPS = "phone IN ('T', 'K') AND next.phone.is_vowel"
DIMENSIONS = ["dim1", "dim2"]


def split(corpus):
    stops = corpus.tokens(STOPS)
    return stops.where("talker < 's05'"), stops.where("talker = 's05'")


def test_a_space_is_the_array_model_on_the_stored_patterns(study):
    train, test = split(study)
    space = train.similarity_graph(method="poster", mu=0.3).eigenmap()
    by_sound, by_lexicon = space.project(test), space.project(test, by="lexicon")
    old, new = (part.table("excitation, talker, word || slot AS key") for part in (train, test))
    model = gp.AlignedEigenmap(method="poster", mu=0.3).fit(
        np.stack(old.excitation), talkers=old.talker, words=old.key
    )

    np.testing.assert_allclose(space.coordinates[DIMENSIONS], model.embedding_, atol=1e-6)
    np.testing.assert_allclose(
        by_sound[DIMENSIONS], model.transform(np.stack(new.excitation)), atol=1e-5
    )
    through_edges = model.transform(np.stack(new.excitation), talkers=new.talker, words=new.key)
    np.testing.assert_allclose(by_lexicon[DIMENSIONS], through_edges, atol=1e-5)
    assert list(by_sound) == ["id", "talker", "word", "phone", "dim1", "dim2", "placed_by"]
    assert {*by_sound.placed_by, *by_lexicon.placed_by} == {"sound", "lexicon"}


@pytest.mark.parametrize("method", ["smooth", "poster"])
def test_a_saved_space_reopens_projects_and_can_be_queried(study, method):
    train, test = split(study)
    space = train.similarity_graph(method=method).eigenmap()
    space.save("stops", projected=space.project(test))

    corpus = gp.open(study.path)
    reopened, test = corpus.space("stops"), split(corpus)[1]
    pd.testing.assert_frame_equal(reopened.coordinates, space.coordinates)
    pd.testing.assert_frame_equal(reopened.by_sound(), space.by_sound())
    for by in ("sound", "lexicon"):
        pd.testing.assert_frame_equal(reopened.project(test, by=by), space.project(test, by=by))
    assert column(test, "stops.dim1") == space.project(test)["dim1"].tolist()
    assert (
        column(corpus.tokens("stops.placed_by = 'fit'"), "id") == space.coordinates["id"].tolist()
    )
    assert corpus.info()["results"]["stops"]["recipe"]["sample_rate"] == 16_000


def test_saving_another_fit_under_a_name_leaves_none_of_the_old_coordinates(study):
    train, test = split(study)
    train.similarity_graph().eigenmap(3).save("stops")
    test.similarity_graph().eigenmap().save("stops")
    assert len(study.tokens("stops.dim1 IS NOT NULL")) == len(test)
    assert "stops.dim3" not in study.info()["properties"]["Token"]


@pytest.mark.parametrize("name", ["talker", "duration", "a b", "../x", ""])
def test_a_name_that_could_not_be_a_path_is_refused(study, name):
    with pytest.raises(gp.StoreError, match="name"):
        split(study)[0].similarity_graph().eigenmap().save(name)


def test_only_the_same_sound_of_the_same_known_word_is_aligned(tmp_path):
    tiers = spoken("sixty:S,IH1,K,S,T,IY0 <unk>:S <unk>:spn")
    files = {f"{who}/x.TextGrid": tiers for who in "ab"}
    corpus = imported(tmp_path, files | {f"{who}/x.wav": noise(seed=ord(who)) for who in "ab"})
    design = corpus.tokens().similarity_graph(window="middle").linked.design
    assert design.words.tolist() == [0, 1, 2, 3, 4, 5, -1, -1] * 2


def test_other_paths_can_group_and_align(study):
    design = (
        study.tokens(STOPS)
        .similarity_graph(group_by="talker.gender", align_by="phone")
        .linked.design
    )
    assert (sorted(design.talker_names), sorted(design.word_names)) == (["F", "M"], ["K", "T"])


def test_a_token_below_the_spaces_rate_is_refused_with_the_rate_to_refit_at(study, tmp_path):
    space = split(study)[0].similarity_graph().eigenmap()
    for rate in (8000, 48_000):
        write(tmp_path / f"{rate}.wav", noise(rate=rate), samplerate=rate)
        rows = pd.DataFrame(
            {"talker": [f"r{rate}"], "audio": str(tmp_path / f"{rate}.wav"), "AC": 0.5}
        )
        gp.import_corpus(rows, study.path)
    assert space.project(study.tokens("talker = 'r48000'"), by="lexicon").placed_by.tolist() == [
        "sound"
    ]
    with pytest.raises(gp.AnalysisError, match="fit again at 8000 Hz"):
        space.project(study.tokens("talker = 'r8000'"))


def test_the_posters_eigenvalues_come_from_its_audio(real_data, tmp_path):
    corpus = gp.import_corpus(real_data / "l2t-stops" / "tokens.csv", tmp_path / "s.gp")
    space = corpus.tokens("split = 'train'").similarity_graph(method="poster").eigenmap(3)
    np.testing.assert_allclose(space.eigenvalues, [0.096624, 0.137443, 0.179242], atol=5e-4)
