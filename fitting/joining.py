"""Stops joined from a real release, a real voice bar or none, and a real room.

No corpus that is fitted on marks prevoicing. In a joined stop, its onset is known exactly.
"""

from dataclasses import replace

import numpy as np
import soxr
from scipy import signal

from fitting import variation
from fitting.stops import ABSENT, RATE, at
from graphphon.acoustics.audio import Stretch
from graphphon.landmarks.network import Setting

# Where voice bars come from, and how often. The last two are muffled, as by closed lips.
BAR_SOURCES = {"initial voiced": 0.45, "voiced fricative": 0.08, "nasal": 0.2, "vowel": 0.27}
_PERIOD = RATE // 80  # samples, of the lowest voice


def room_sound(stop):
    """Return the pause before an initial stop, or None if it is too short."""
    samples = stop.audio.cut(stop.audio.start, stop.setting.start - 0.02).samples
    return samples - samples.mean() if len(samples) > 0.08 * RATE and samples.std() else None


def voice_bar(source, rng):
    """Return steady voicing from one of `BAR_SOURCES`, with a root mean square of 1."""
    start, end = source.setting.start + 0.01, source.setting.end - 0.005
    if source.kind == "initial voiced":
        end = max(source.burst.earliest + 0.02, start + 0.03)
    samples = source.audio.cut(start, end).samples
    cutoff = {"nasal": rng.uniform(250, 900), "vowel": rng.uniform(150, 350)}.get(source.kind)
    if cutoff:
        pole = np.exp(-2 * np.pi * cutoff / RATE)
        samples = signal.lfilter([1], np.poly([pole] * 3), samples)[RATE // 200 :]
    # Without a tape's hum, and in another voice.
    samples = signal.lfilter([1, -1], [1, -0.97], samples - samples[0]).astype("f4")
    samples = soxr.resample(samples, RATE * rng.lognormal(0, 0.15), RATE, quality="QQ")
    power = np.convolve(samples**2, np.ones(_PERIOD) / _PERIOD, "same")
    is_loud = np.flatnonzero(power > power.max() / 10)
    steady = (samples / (power + power.max() / 100) ** 0.35)[is_loud[0] : is_loud[-1]]
    return steady / steady.std()


def joined(stop, bar_source, fricative, room, rng):
    """Return a varied stop with this one's release and vowel. Most of short lag get a bar."""
    burst, onset = stop.burst.earliest, stop.onset.earliest
    audio = stop.audio.cut(burst - 0.4, stop.audio.end)
    times = variation.times_of(audio)
    samples = audio.samples * np.interp(times, [burst - 0.008, burst - 0.003], [0, 1])
    if onset - burst < 0.035 and rng.random() < 0.3:  # a faint burst
        samples *= np.interp(times, [onset - 0.003, onset + 0.003], [rng.uniform(0.2, 1), 1])
    loudness = audio.cut(onset, onset + 0.04).samples.std()
    bar_level = loudness * 10 ** (rng.uniform(-28, -2) / 20)

    gain, prevoicing = np.zeros(len(times)), ABSENT
    if rng.random() < (0.7 if onset - burst < 0.04 else 0.2):
        lead = rng.uniform(0.02, 0.19)
        rise = min(rng.uniform(0.002, 0.03), lead / 2)
        if lead > 0.05 and rng.random() < 0.35:  # it dies away before the burst
            gone = burst - rng.uniform(0, min(0.07, lead - 0.035))
            corners = [max(gone - rng.uniform(0.005, 0.06), burst - lead + rise), gone]
            heights = [1, 0]
        else:
            corners = [burst, min(onset + 0.005, burst + rng.uniform(0.005, 0.08))]
            heights = [10 ** rng.uniform(-0.6, 0.25), 0]
        corners = [burst - lead - 0.002, burst - lead, burst - lead + rise, *corners]
        gain = np.interp(times, corners, [0, rng.uniform(0.2, 0.6), 1, *heights])
        sounding = np.flatnonzero(gain)
        bar = _lengthened(voice_bar(bar_source, rng), len(sounding))
        samples[sounding] += bar * gain[sounding] * bar_level
        prevoicing = at(burst - lead)
    start, closure = min(prevoicing.earliest, burst - 0.03), ABSENT
    if rng.random() < 0.15:  # it follows a fricative, as in "st", whose onset is no voice bar
        start -= rng.uniform(0.01, 0.06)
        hiss = fricative.audio.cut(fricative.setting.start + 0.015, fricative.setting.end - 0.005)
        hiss = hiss.samples * np.hanning(len(hiss.samples)) ** 0.4
        last = np.searchsorted(times, start)
        hiss = hiss[-last:] / hiss.std() * loudness * 10 ** rng.uniform(-1.4, -0.3)
        samples[last - len(hiss) : last] += hiss
        closure = at(start - 0.003)
    if rng.random() < 0.15:  # a breath, a knock or the lips, which is no voice bar
        middle, width = burst - rng.uniform(0.03, 0.25), 10 ** rng.uniform(-3, -1.5)
        noise = signal.lfilter([1], [1, -rng.uniform(0, 0.97)], rng.normal(size=len(times)))
        envelope = np.exp(-np.abs(times - middle) / width) * (times < burst)
        samples += noise / noise.std() * envelope * bar_level * rng.uniform(0.1, 0.7)

    room_level = min(loudness * 10 ** (rng.uniform(-55, -18) / 20), bar_level * 0.6)
    samples += _lengthened(room, len(samples)) / room.std() * room_level

    voiced = np.interp(times, stop.times, stop.voiced)
    voiced[times < burst] = np.select([gain > 0.25, gain > 0], [1, np.nan], 0)[times < burst]
    voiced[(times >= burst) & (times < onset)] = np.nan
    stop = replace(
        stop,
        audio=Stretch(samples.astype("f4"), RATE, audio.start),
        setting=Setting(start, stop.setting.end, closure == ABSENT, False, True),
        times=times[::16],
        voiced=voiced[::16],
        prevoicing=prevoicing,
        closure=closure,
    )
    return variation.varied(stop, rng, loudest_noise=0.3 * bar_level / np.abs(samples).max())


def _lengthened(samples, length):
    """Repeat a sound from where it is most like its own end, so that its periods stay in step."""
    overlap = min(RATE // 50, len(samples) // 3)
    fade = np.linspace(0, 1, overlap)
    result = samples
    while len(result) < length:
        likeness = np.correlate(samples[: 2 * overlap], result[-overlap:])
        again = samples[likeness.argmax() :]
        blend = result[-overlap:] * (1 - fade) + again[:overlap] * fade
        result = np.concatenate([result[:-overlap], blend, again[overlap:]])
    return result[:length]
