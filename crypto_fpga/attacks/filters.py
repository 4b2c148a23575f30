"""Combining samples, so that it does not matter when, how often or with what sign a value leaks."""

import math

import numpy as np

from crypto_fpga.attacks.contract import Floats

# Of a sample's variance. It keeps copies of one sample, and constant ones, from dividing by zero.
_RIDGE = 1e-3
# Chance reaches so many deviations about once in a million tries.
SIGNIFICANT = 5.5


def standardised(samples: Floats) -> Floats:
    centred = samples - samples.mean(axis=0)
    scaled: Floats = centred / np.maximum(centred.std(axis=0), 1e-9)
    return scaled


def whitening(samples: Floats) -> Floats:
    """The matrix that leaves of each standardised sample what the earlier ones do not predict.

    A word that moves down a shift register then counts once, and so does a slow drift.
    """
    covariance = (samples.T @ samples).astype(float) / len(samples)
    root = np.linalg.cholesky(covariance + _RIDGE * np.eye(len(covariance)))
    return np.linalg.inv(root).T.astype(np.float32)


def without(samples: Floats, known: Floats) -> Floats:
    """What is left of standardised samples after the best fit of the `known` columns."""
    basis = standardised(known)
    basis = basis @ whitening(basis)
    return standardised(samples - basis @ (basis.T @ samples / len(samples)))


def excess(correlations: Floats, traces: int) -> Floats:
    """For each sample, by how many deviations its squared correlations exceed those of chance."""
    count = len(correlations)
    found: Floats = (traces * np.square(correlations).sum(axis=0) - count) / math.sqrt(2 * count)
    return found


def strongest_mix(correlations: Floats, start: int) -> Floats:
    """Weights for whitened samples that gather what the sample `start` shows of these bits."""
    weights = correlations.T @ correlations[:, start]
    # A sample's own noise agrees with itself. Most samples have nothing else.
    if len(weights) > 2:
        weights[start] -= np.median(np.square(correlations).sum(axis=0))
    unit: Floats = weights / max(float(np.linalg.norm(weights)), 1e-30)
    return unit
