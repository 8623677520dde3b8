import json
import shutil

import numpy as np
import pytest

import graphphon as gp
from graphphon.acoustics.neural import SpeechModel

torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A tiny model with random weights. `benchmarks/cases.py --neural` tries the real one."""
    torch.manual_seed(0)
    config = transformers.Wav2Vec2Config(
        hidden_size=16,
        num_hidden_layers=3,
        num_attention_heads=2,
        intermediate_size=16,
        conv_dim=(4,) * 7,
    )
    transformers.Wav2Vec2Model(config).save_pretrained(path := tmp_path_factory.mktemp("model"))
    return path


def test_a_long_recording_is_heard_in_pieces_and_a_token_is_its_frames_mean(folder):
    audio, asked = np.random.default_rng(0).normal(size=45 * 16_000).astype("f4"), []

    def read(start, end):
        asked.append((start, end))
        return audio[round(start * 16_000) : round(end * 16_000)]

    spans = np.array([[1.0, 9.9, 31.0, 50.0], [1.1, 10.1, 31.1, 51.0]])
    means = SpeechModel.find(str(folder), 2).averages(read, 45, *spans)
    assert asked == [(0, 11), (9, 21), (29, 41)]
    assert np.isfinite(means[:3]).all() and np.isnan(means[3]).all()

    piece, whole = read(0, 11), transformers.Wav2Vec2Model.from_pretrained(folder)
    with torch.inference_mode():
        heard = torch.from_numpy((piece - piece.mean()) / piece.std())[None]
        frames = whole(heard, output_hidden_states=True).hidden_states[2][0]
    np.testing.assert_allclose(means[0], frames[50:55].mean(axis=0), atol=1e-4)


def test_neural_features_are_stored_and_a_space_opens_without_its_model(folder, study, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "model")
    tokens = study.tokens("phone.is_vowel AND recording IN ('s01_01', 's02_01')")
    space = tokens.similarity_graph(features=gp.FeatureSet.neural(copy, 1)).eigenmap()
    space.save("heard")
    assert tokens.measure("neural", model=copy, layer=1).reused == len(tokens)

    settings = json.loads((copy / "config.json").read_text())
    (copy / "config.json").write_text(json.dumps(settings | {"layer_norm_eps": 0.1}))
    with pytest.raises(gp.AnalysisError, match="not those that the other tokens"):
        space.project(tokens)
    shutil.rmtree(copy)
    assert study.space("heard").coordinates.equals(space.coordinates)


def test_only_safetensors_of_a_speech_model_are_read_and_none_of_its_code(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "model")
    settings = json.loads((copy / "config.json").read_text())
    (copy / "own.py").write_text("raise SystemExit('the code in the folder was run')")
    (copy / "config.json").write_text(json.dumps(settings | {"auto_map": {"AutoModel": "own.M"}}))
    times = np.array([0.1]), np.array([0.2])
    means = SpeechModel.find(str(copy), 0).averages(lambda *_: np.ones(8000, "f4"), 0.5, *times)
    assert means.shape == (1, 16)

    with pytest.raises(gp.AnalysisError, match="layers 0 to 3"):
        SpeechModel.find(str(copy), 4)
    (copy / "config.json").write_text(json.dumps(settings | {"model_type": "bert"}))
    with pytest.raises(gp.AnalysisError, match="of type 'bert'"):
        SpeechModel.find(str(copy), 0)
    (copy / "model.safetensors").rename(copy / "pytorch_model.bin")
    with pytest.raises(gp.AnalysisError, match=r"has no model\.safetensors"):
        SpeechModel.find(str(copy), 0)
