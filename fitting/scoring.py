"""How weights do on stops that they were not fitted on."""

from dataclasses import replace

import numpy as np
import pandas as pd

from fitting import variation
from fitting.stops import LANDMARKS
from graphphon.acoustics.audio import Stretch
from graphphon.landmarks.release import AFTER, BEFORE, find_release

_TIMIT_TESTS = {
    "before a vowel": "TIMIT",
    "affricate": "TIMIT, affricates",
    "unreleased": "TIMIT, taps and unreleased stops",
}


def trials(stop, rng):
    """Yield each test that a stop belongs to, and the stop as that test has it."""
    if stop.corpus == "timit":
        stop = variation.with_edges_moved(stop, rng)
        if stop.kind in _TIMIT_TESTS:
            yield _TIMIT_TESTS[stop.kind], stop
        if stop.kind == "other released":
            after = (
                "an approximant" if stop.setting.before_voice else "another consonant or a pause"
            )
            yield f"TIMIT, before {after}", stop
        if stop.kind == "before a vowel":
            if stop.phone in "bdg":
                yield "TIMIT, /b d g/ alone", stop
            yield "TIMIT at 8 kHz", variation.resampled(stop, 8000)
            yield "TIMIT, simulated microphones", variation.through_another_microphone(stop, rng)
    elif stop.corpus == "laboratory":
        stop = variation.with_edges_moved(variation.padded(stop, rng), rng)
        yield "Laboratory", stop
        yield "Laboratory at 16 kHz", variation.resampled(stop, 16_000)
    elif stop.corpus == "voxangeles":
        yield f"VoxAngeles, {stop.kind}", stop
    elif stop.corpus == "prevoiced":
        name = "prevoiced" if np.isfinite(stop.prevoicing.earliest) else "not prevoiced"
        yield f"DeepVOT, {name}", stop
        yield f"DeepVOT, {name}, padded", _with_more_background(stop, rng)


def _with_more_background(stop, rng):
    """Lengthen the pause before a clip, since its voicing or burst is always 50 ms in."""
    samples, rate, _ = stop.audio
    background = samples[: int(0.035 * rate)]
    length = int(rng.uniform(0.05, 0.3) * rate)
    before = np.pad(background, (length, 0), mode="reflect")[:length]
    return replace(stop, audio=Stretch(np.concatenate([before, samples]), rate, -length / rate))


def outcomes(stops, weights, rng):
    """Return a row for each trial of these stops, with what was marked and what was found."""
    rows = []
    for stop in stops:
        for test, tried in trials(stop, rng):
            audio = tried.audio.cut(tried.setting.start - BEFORE, tried.setting.end + AFTER)
            marks = {f"marked_{name}": _marked_time(getattr(stop, name)) for name in LANDMARKS}
            found = find_release(audio, tried.setting, weights)._asdict()
            marks["praat_voicing"] = _voicing_by_praat(stop)
            rows.append({"test": test, "talker": stop.talker, "phone": stop.phone} | marks | found)
    return with_errors(pd.DataFrame(rows))


def _voicing_by_praat(stop):
    """Return the share of a marked closure that Praat hears as voiced."""
    closure, burst = _marked_time(stop.closure), _marked_time(stop.burst)
    return (
        stop.voiced_time(closure, burst) / (burst - closure) if burst - closure > 0.02 else np.nan
    )


def _marked_time(span):
    return span.earliest if span.earliest == span.latest < np.inf else np.nan


def with_errors(results):
    """Add each error in seconds. A stop that was not found has an infinite one."""
    marked_lag = results.marked_onset - results.marked_burst
    lag_error = (results.vowel_onset - results.burst - marked_lag).abs().fillna(np.inf)
    vot_error = (results.voicing - results.burst - marked_lag).abs().fillna(np.inf)
    onset_error = (results.voicing - results.marked_prevoicing).abs().fillna(np.inf)
    return results.assign(
        lag_error=lag_error.where(marked_lag.notna()),
        error=vot_error.where(marked_lag.notna(), onset_error.where(results.marked_prevoicing > 0)),
    )


def accuracy(results):
    """Return each test's shares. The last is that of errors over 10 ms in the least sure fifth."""

    def shares(rows):
        scored = rows.dropna(subset="error")
        wrong = scored.sort_values("confidence", na_position="first").error > 0.01
        return pd.Series(
            {
                "stops": len(rows),
                "released": rows.burst.notna().mean(),
                "negative": (rows.voicing < rows.burst).mean(),
                "runs on": rows.voicing_runs_on.mean(),
                "10 ms": (scored.error <= 0.01).mean(),
                "5 ms": (scored.error <= 0.005).mean(),
                "lag 10 ms": (rows.lag_error.dropna() <= 0.01).mean(),
                "lag 5 ms": (rows.lag_error.dropna() <= 0.005).mean(),
                "closure 10 ms": (
                    (rows.closure - rows.marked_closure).abs().dropna() <= 0.01
                ).mean(),
                "voicing error": (rows.closure_voicing - rows.praat_voicing).abs().mean(),
                "under 0.8": (rows.confidence < 0.8).mean(),
                "confidence": rows.confidence.mean(),
                "errors caught": wrong[: len(wrong) // 5].sum() / wrong.sum()
                if wrong.any()
                else None,
            }
        )

    together = results[results.test.isin(["TIMIT", "Laboratory"])].assign(test="Both together")
    return pd.concat([results, together]).groupby("test").apply(shares).astype(float).round(3)


def reliability(results):
    """Return how often VOT is within 10 ms, for each range of confidence."""
    scored = results.dropna(subset=["error", "confidence"])
    scored = scored[~scored.test.str.contains("alone|kHz|microphones|padded")]  # each stop once
    ranges = pd.cut(scored.confidence, [0, 0.5, 0.7, 0.8, 0.9, 0.95, 1])
    table = scored.assign(right=scored.error <= 0.01).groupby(ranges, observed=True)
    return table.agg(
        stops=("right", "size"), confidence=("confidence", "mean"), right=("right", "mean")
    )
