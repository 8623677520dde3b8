"""Synthetic vowels whose f0, source spectrum, formants and noise are known."""

import numpy as np

from graphphon.acoustics.audio import Stretch

RATE = 16_000
MAN = {
    "i": (300, 2300, 3000, 3600, 4500),
    "a": (750, 1200, 2550, 3500, 4500),
    "u": (350, 850, 2350, 3400, 4500),
    "e": (550, 1800, 2600, 3550, 4500),
}
BANDWIDTHS = (60, 80, 120, 180, 220)


def vowel(formants, f0, *, seconds=0.4, h1_h2=6.0, hnr=50.0, rate=RATE, seed=0):
    """Sum harmonics through resonators. The source falls 6 dB an octave from H2 on."""
    time = np.arange(round(seconds * rate)) / rate
    samples = np.zeros(len(time))
    for number in range(1, int(rate / 2 / f0)):
        s = 2j * np.pi * number * f0
        gain = 0.5 * 10 ** (h1_h2 / 20) if number == 1 else 1 / number
        for formant, bandwidth in zip(formants, BANDWIDTHS, strict=False):
            pole = np.exp((-np.pi * bandwidth + 2j * np.pi * formant) / (2.2 * formants[-1]))
            delay = np.exp(-s / (2.2 * formants[-1]))
            gain *= abs(1 - pole) ** 2 / ((1 - pole * delay) * (1 - pole.conjugate() * delay))
        samples += (gain * np.exp(s * time)).real
    noise = np.random.default_rng(seed).normal(size=len(time)) * 10 ** (-hnr / 20)
    return (0.1 * (samples / samples.std() + noise)).astype(np.float32)


def stretch_of(samples, rate=RATE):
    return Stretch(samples, rate, 0.0)
