"""Parts of a synthetic syllable: a burst at 0.3 s, and a vowel from 0.315 s."""

import numpy as np

RATE = 16_000
T = np.arange(RATE * 6 // 10) / RATE


def between(start, end):
    return (start <= T) & (end > T)


def vowel(start, end=1):
    harmonics = np.arange(1, 40)[:, None] * 120
    gains = sum(
        1 / (1 + ((harmonics - f) / 120) ** 2) / n for n, f in enumerate((450, 1500, 2500), 1)
    )
    return (gains * np.cos(2 * np.pi * harmonics * T)).sum(axis=0) / 5 * between(start, end)


def bar(start, end, level=0.04):
    wave = np.sin(2 * np.pi * 120 * T) + 0.4 * np.sin(2 * np.pi * 240 * T)
    return level * wave * between(start, end)


def noise(level, seed=0):
    return np.random.default_rng(seed).normal(0, level, len(T))


BURST = noise(0.1, seed=1) * between(0.3, 1) * np.exp(-abs(T - 0.3) / 0.005)
SYLLABLE = BURST + vowel(0.315)
