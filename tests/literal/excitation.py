"""The excitation pattern, step by step and slowly."""

from functools import cache

import numpy as np
from scipy.signal.windows import dpss


@cache
def filter_bank(rate):
    q = 1 / (24.7 * 0.00437)
    centres = 24.7 * q * (np.exp(np.linspace(3, 39, 361) / q) - 1)
    t = np.arange(rate) / rate
    filters = []
    for f in centres[centres < rate / 2]:
        b = 1.019 * (f / q + 24.7)
        response = t**3 * np.cos(2 * np.pi * f * t) * np.exp(-2 * np.pi * b * t)
        magnitude = np.abs(np.fft.rfft(response))
        filters.append(magnitude / magnitude.max())
    return np.array(filters)


def spectra(segments, rate):
    tapers = dpss(segments.shape[1], 4, 8)
    emphasised = segments - 0.95 * np.pad(segments, [(0, 0), (1, 0)])[:, :-1]
    return np.array([(np.abs(np.fft.rfft(tapers * y, rate)) ** 2).mean(axis=0) for y in emphasised])


def patterns(segments, rate):
    excitation = spectra(segments, rate) @ filter_bank(rate).T
    return excitation / excitation.sum(axis=1, keepdims=True)
