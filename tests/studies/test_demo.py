import numpy as np
import pytest
import soundfile

import graphphon as gp
from graphphon.studies.synthetic import write_synthetic_corpus
from tests.helpers import state


@pytest.mark.slow
def test_the_demo_says_it_is_synthetic_and_can_be_run_again(run, tmp_path):
    for _ in range(2):
        error, out, _ = run("demo", tmp_path)
        assert error is None
        assert "synthetic" in out
    assert (tmp_path / "eigenmap.png").exists()
    assert len(gp.open(tmp_path / "demo.gp").space("stops").coordinates) > 100


def test_the_demo_does_not_write_over_a_users_corpus(run, tmp_path):
    (tmp_path / "corpus").mkdir()
    assert "would be written over" in run("demo", tmp_path)[0]


def test_synthesis_is_seeded(tmp_path):
    def made(name, seed):
        write_synthetic_corpus(
            tmp_path / name, n_talkers=1, lexicon={"tea": ("T", "IY1")}, seed=seed
        )
        return {path.name: data for path, data in state(tmp_path / name).items()}

    assert made("a", 1) == made("b", 1) != made("c", 2)


def test_the_audio_has_its_bursts_where_the_landmarks_say(study):
    for audio, burst in (
        study.tokens("AC > 0 AND talker = 's01'").table("recording.audio, AC").to_numpy()
    ):
        emphasised = np.diff(soundfile.read(study.path / audio)[0])
        at = round(burst * 16_000)
        assert emphasised[at : at + 80].std() > 4 * emphasised[at - 85 : at - 5].std()
