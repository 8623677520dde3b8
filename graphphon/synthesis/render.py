"""From a script to a waveform: glottal pulses and noise, through resonances that move."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft

from graphphon.synthesis.inventory import FRICATIVES, SONORANTS, STOP_PLACES, VOICED_STOPS, VOWELS
from graphphon.synthesis.script import Script, Sound, Voice

Signal = NDArray[np.float64]

_HOP = 0.005
_BANDWIDTHS = np.array([80, 100, 150, 220, 300])
_UPPER_FORMANTS = (3400, 4400)
_NEUTRAL = (500.0, 1500.0, 2500.0)


def render(script: Script, voice: Voice, sample_rate: int, rng: np.random.Generator) -> Signal:
    """Return the audio, with a peak of 0.5 and a little room noise."""
    t = np.arange(round(script.duration * sample_rate)) / sample_rate
    voicing, aspiration, voice_bar, noise = np.zeros((4, len(t)))
    targets: list[tuple[float, tuple[float, ...]]] = [(0.0, _NEUTRAL)]
    for sound, following in zip(script.sounds, [*script.sounds[1:], None], strict=False):
        span = slice(*np.searchsorted(t, [sound.start, sound.end]))
        if formants := VOWELS.get(sound.phone) or SONORANTS.get(sound.phone):
            swell = np.sin(np.linspace(0.3, np.pi - 0.15, span.stop - span.start)) ** 0.5
            voicing[span] = swell * (1 if sound.phone in VOWELS else 0.35)
            held = tuple(formants * rng.lognormal(0, 0.03, 3))
            targets += [(time, held) for time in np.interp([0.3, 0.8], [0, 1], sound[1:3])]
        elif sound.burst is None:
            fade = np.hanning(span.stop - span.start) ** 0.3
            centre, width = FRICATIVES[sound.phone]
            hiss = _band_noise(len(fade), centre * voice.tract, width, sample_rate, rng)
            noise[span] = (0.02 if sound.phone == "F" else 0.08) * fade * hiss
        else:
            vowel = VOWELS.get(following.phone if following else "", _NEUTRAL)
            locus, centre, width = _place_cues(sound, vowel)
            targets.append((sound.burst, locus))
            release = slice(int(np.searchsorted(t, sound.burst)), span.stop)
            decay = np.exp(-(t[release] - sound.burst) / 0.008)
            centre *= voice.tract * rng.lognormal(0, 0.1)
            noise[release] = 0.25 * decay * _band_noise(len(decay), centre, width, sample_rate, rng)
            aspiration[release] = 0.0 if sound.phone in VOICED_STOPS else 1 - decay
            if sound.voicing is not None and sound.voicing < sound.burst:
                voice_bar[np.searchsorted(t, sound.voicing) : span.stop] = 1

    phase = np.cumsum(_pitch(t, script, voice, rng)) / sample_rate
    pulses = np.diff(np.floor(phase), prepend=0) * sample_rate / 1000
    breath = 0.012 * aspiration * rng.normal(size=len(t)) * np.sqrt(sample_rate / 1000)
    speech = _through_tract(voicing * pulses + breath, targets, voice.tract, sample_rate)
    speech *= 0.12 / max(
        np.sqrt(np.mean(np.square(speech) * voicing) / max(voicing.mean(), 1e-9)), 0.1
    )
    speech += noise + 0.02 * voice_bar * np.sin(2 * np.pi * phase) + 5e-4 * rng.normal(size=len(t))
    return 0.5 * speech / np.abs(speech).max()


def _place_cues(stop: Sound, vowel: tuple[float, ...]) -> tuple[tuple[float, ...], float, float]:
    """Return the formants at the release, and the burst's centre and bandwidth."""
    second = vowel[1]
    match STOP_PLACES[stop.phone]:
        case "lips":
            return (280, 0.7 * second + 100, 2200), 900, 2500
        case "ridge":
            return (280, 0.3 * second + 1250, 2700), 4300, 2200
        case _:  # the tongue meets the palate where the vowel will be
            return (280, 1.1 * second + 150, 2500), 1.25 * second + 250, 500


def _pitch(t: Signal, script: Script, voice: Voice, rng: np.random.Generator) -> Signal:
    """Return f0: wandering from word to word, and raised just after a voiceless stop."""
    starts = [start for start, _, _ in script.words]
    f0 = voice.f0 * np.interp(t, starts, rng.lognormal(0, 0.04, len(starts)))
    for sound in script.sounds:
        if sound.voicing is not None and sound.phone not in VOICED_STOPS:
            after = slice(*np.searchsorted(t, [sound.end, sound.end + 0.2]))
            f0[after] *= 1 + 0.12 * np.exp(-(t[after] - sound.end) / 0.04)
    return f0


def _band_noise(n: int, centre: float, width: float, rate: int, rng: np.random.Generator) -> Signal:
    hertz = fft.rfftfreq(n + 2, 1 / rate)
    ripple = np.interp(hertz, np.arange(0, 24_000, 800), rng.lognormal(0, 0.3, 30))
    shape = ripple * (0.06 + 1 / (1 + (2 * (hertz - centre) / width) ** 2))
    noise = fft.irfft(fft.rfft(rng.normal(size=n + 2)) * shape, n + 2)
    return noise[:n] / noise.std()


def _through_tract(
    source: Signal, targets: list[tuple[float, tuple[float, ...]]], scale: float, rate: int
) -> Signal:
    """Filter overlapping frames, each by the resonances at its middle, and add them up."""
    hop = round(_HOP * rate)
    frames = sliding_window_view(np.pad(source, (hop, 2 * hop)), 2 * hop)[::hop]
    times, moving = zip(*targets, strict=True)
    middles = np.arange(len(frames)) * hop / rate
    tracks = [np.interp(middles, times, track) for track in np.transpose(moving)]
    tracks += [np.full(len(frames), formant) for formant in _UPPER_FORMANTS]

    size = 10 * hop
    hertz = fft.rfftfreq(size, 1 / rate)
    s = 1j * hertz
    window = np.hanning(2 * hop + 1)[:-1]
    spectra = fft.rfft(frames * window, size) * (s / (s + 100)) * (3000 / (s + 3000))
    for track, bandwidth in zip(tracks, _BANDWIDTHS, strict=True):
        pole = -bandwidth / 2 + 1j * scale * track[:, None]
        spectra *= np.abs(pole) ** 2 / ((s - pole) * (s - pole.conj()))
    pieces = fft.irfft(spectra, size).reshape(len(frames), -1, hop)
    output = np.zeros((len(frames) + pieces.shape[1], hop))
    for lag in range(pieces.shape[1]):
        output[lag : lag + len(frames)] += pieces[:, lag]
    return output.ravel()[hop : hop + len(source)]
