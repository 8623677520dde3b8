"""The smooth eigenmap as docs/eigenmaps.md states it, with dense matrices in float64."""

import numpy as np
from scipy.linalg import eigh
from scipy.spatial.distance import cdist, pdist


def balanced(edges):
    degrees = edges.sum(axis=1)
    roots = np.sqrt(np.where(degrees > 0, degrees, 1))
    return edges / np.outer(roots, roots)


def laplacian(weights):
    return np.diag(weights.sum(axis=1)) - weights


def word_edges(talkers, words):
    tokens = list(zip(talkers, words, strict=True))
    linked = [[a != b and v is not None and v == w for b, w in tokens] for a, v in tokens]
    return balanced(np.array(linked, float))


def talker_edges(z, talkers):
    chosen = np.zeros((len(z), len(z)))
    for talker in set(talkers):
        own = [i for i in np.argsort(z[:, 0]) if talkers[i] == talker]
        n_groups = int(np.ceil(len(own) / 512))
        for group in (own[first::n_groups] for first in range(n_groups) if len(own) > 1):
            distances = cdist(z[group], z[group])
            nearest = np.argsort(distances, axis=1)[:, 1:11]
            fifth = nearest[:, :5][:, -1]
            scales = np.maximum(distances[range(len(group)), fifth], 0.01)
            for i, neighbours in enumerate(nearest):
                for j in neighbours:
                    exponent = distances[i, j] ** 2 / (scales[i] * scales[j])
                    chosen[group[i], group[j]] = np.exp(-exponent)
    return balanced((chosen + chosen.T) / 2)


def components(x):
    """Return z for every token, and the anchors' rows."""
    _, singular, axes = np.linalg.svd(x - x.mean(axis=0), full_matrices=False)
    axes = axes[singular > 1e-3 * singular[0]][:32]
    axes *= np.sign(axes[range(len(axes)), np.abs(axes).argmax(axis=1)])[:, None]
    z = (x - x.mean(axis=0)) @ axes.T
    z /= z.std(axis=0) ** 0.25
    count = min(len(z), 128)
    rows = np.argsort(z[:, 0])[[int((k + 0.5) * len(z) / count) for k in range(count)]]
    return z * np.sqrt(0.5 / np.median(pdist(z[rows]) ** 2)), rows


def layer(points, rows, sharpness, weights, between, talkers):
    sharpness = sharpness / np.median(pdist(points[rows]) ** 2)
    kernel = np.exp(-sharpness * cdist(points, points[rows]) ** 2)
    values, vectors = eigh(kernel[rows])
    features = kernel @ vectors[:, values > 1e-4] / np.sqrt(values[values > 1e-4])
    degrees = weights.sum(axis=1)
    features -= np.average(features, axis=0, weights=degrees)

    cost = features.T @ laplacian(weights) @ features
    cost += np.trace(cost) / 80 * np.eye(len(cost))
    for talker in set(talkers):
        own = np.array(talkers) == talker
        misfit = (laplacian(between)[own] @ features).sum(axis=0)
        cost += np.outer(misfit, misfit) / max(between[own].sum(), 1)
    inverses, solutions = eigh(features.T @ np.diag(degrees) @ features, cost)
    return 1 / inverses[::-1][:10], features @ solutions[:, ::-1][:, :10] * np.sqrt(degrees.sum())


def embed(x, talkers, words, mu, n_components, voices=None):
    """Return the eigenvalues, the coordinates and W."""
    between = word_edges(talkers, words)
    if voices is not None:
        pull = voices.T @ laplacian(between)
        x = x - np.clip(np.trace(pull @ x) / np.trace(pull @ voices), 0, 1) * voices
    z, rows = components(x)
    weights = mu * talker_edges(z, talkers) + (1 - mu) * between
    values, coordinates = layer(z, rows, 0.5, weights, between, talkers)
    if between.any(axis=1).sum() >= 150:
        for _ in range(2):
            values, coordinates = layer(coordinates, rows[::2], 1, weights, between, talkers)
    return values[:n_components], coordinates[:, :n_components], weights
