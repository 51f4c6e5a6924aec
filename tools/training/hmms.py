"""Semi-continuous HMMs while they are trained, and one round of Baum-Welch."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from decoder.acoustic.trained import DEPTH
from decoder.jit import kernel

from .corpus import Utterance
from .forward_backward import Alignment, align

type Floats = NDArray[np.float32]
type Integers = NDArray[np.int32]
type Sums = NDArray[np.float64]

VARIANCE_FLOOR = 0.05  # Features are scaled to unit variance.
_WEIGHT_FLOOR = 1e-7
_NEGLIGIBLE_SHARE = 1e-3
_STAY_RANGE = 0.1, 0.95
# Frames' worth of say that the average variance has, and the weights of a unit's broader class
_VARIANCE_PRIOR, _WEIGHT_PRIOR = 100.0, 5.0


@dataclass(frozen=True, eq=False)
class Hmms:
    """Each stream of features has one codebook, which all units share."""

    projection: Floats  # [stream, stacked cepstrum, feature]
    means: Floats  # [stream, density, feature]
    variances: Floats
    weights: Floats  # [stream, unit, density]
    stay: Floats  # [unit] -> probability of the self-loop
    parents: Integers  # [unit] -> phone * STATES + state
    table: Integers  # [position, left, phone, right] -> row of `units`
    units: Integers  # [HMM, state] -> unit

    @cached_property
    def _terms(self) -> Floats:
        """Log densities as a linear function of the features, their squares and 1."""
        linear = self.means / self.variances
        constant = -0.5 * (self.means * linear + np.log(self.variances)).sum(-1, keepdims=True)
        return np.concatenate([linear, -0.5 / self.variances, constant], -1).mT.copy()

    def quantise(self, frames: Floats) -> tuple[Floats, Floats]:
        """Return the features' powers, and [stream, frame, density] relative to the best."""
        features = frames @ self.projection
        powers = np.concatenate([features, features**2, np.ones_like(features[..., :1])], -1)
        densities = powers @ self._terms
        densities -= densities.max(-1, keepdims=True)
        np.maximum(densities, -DEPTH / len(densities), out=densities)
        return powers, np.exp(densities, out=densities)

    def state_units(self, contexts: Integers) -> Integers:
        return self.units[self.table[*contexts.T]]

    def explain(self, utterance: Utterance) -> Explanation | None:
        network = utterance.network
        powers, densities = self.quantise(utterance.frames)
        return explain(self, powers, densities, self.state_units(network.contexts), network.arcs)

    def alignments(self, utterances: Iterable[Utterance]) -> Iterator[tuple[Utterance, Integers]]:
        """Yield each utterance that has a path, with every frame's likeliest state."""
        for utterance in utterances:
            if found := self.explain(utterance):
                yield utterance, found.alignment.states


@dataclass(frozen=True, eq=False)
class Explanation:
    """An alignment, and the values behind it that re-estimation needs."""

    alignment: Alignment
    units: Integers  # [column] -> unit
    powers: Floats
    densities: Floats
    mixtures: Floats  # [stream, frame, column]


def explain(
    hmms: Hmms, powers: Floats, densities: Floats, state_units: Integers, arcs: Integers
) -> Explanation | None:
    units, columns = np.unique(state_units, return_inverse=True)
    mixtures = densities @ hmms.weights[:, units].mT
    # In float32, a product over streams could vanish.
    likelihoods = mixtures.prod(axis=0).clip(1e-30)
    alignment = align(likelihoods, hmms.stay[units], columns.astype(np.int32), arcs)
    return Explanation(alignment, units, powers, densities, mixtures) if alignment else None


class Counts:
    """Expected counts under one model."""

    def __init__(self, hmms: Hmms, *, codebook: bool) -> None:
        self._hmms = hmms
        streams, densities, width = hmms.means.shape
        self.weights = np.zeros_like(hmms.weights)
        self.stays = np.zeros(len(hmms.stay))
        self.moments = np.zeros((streams, densities * codebook, 2 * width + 1))

    def add(self, found: Explanation, share: float = 1.0) -> None:
        self.stays[found.units] += share * found.alignment.stays
        ratios = np.float32(share) * found.alignment.occupancy / found.mixtures
        for arrays in zip(
            ratios, found.densities, found.powers, self._hmms.weights, self.weights, self.moments,
            strict=True,
        ):  # fmt: skip
            _accumulate(found.units, *arrays)

    @staticmethod
    def total(parts: Iterator[Counts]) -> Counts:
        total = next(parts)
        for part in parts:
            total.weights += part.weights
            total.stays += part.stays
            total.moments += part.moments
        return total

    def estimate(self) -> Hmms:
        """Return the likeliest model, drawn towards broader ones where counts are small."""
        hmms = self._hmms
        pooled = sum_by(hmms.parents, self.weights.swapaxes(0, 1))[1].swapaxes(0, 1)
        overall = _normalised(pooled.sum(axis=1, keepdims=True) + 1)
        broader = _normalised(pooled + _WEIGHT_PRIOR * overall)
        weights = self.weights + _WEIGHT_PRIOR * broader[:, hmms.parents]
        stay = (self.stays + 1) / (self.weights[0].sum(axis=1) + 2)
        hmms = replace(
            hmms,
            weights=_normalised(weights).clip(_WEIGHT_FLOOR).astype(np.float32),
            stay=stay.clip(*_STAY_RANGE).astype(np.float32),
        )
        if not self.moments.size:
            return hmms
        means, variances = gaussians(self.moments, hmms.means)
        return replace(hmms, means=means, variances=variances)


@partial(kernel, fastmath=True)
def _accumulate(
    units: Integers,
    ratios: Floats,
    densities: Floats,
    powers: Floats,
    weights: Floats,
    weight_counts: Floats,
    moments: Sums,
) -> None:
    """Share out one stream's frames. Each belongs to few units, and to few densities."""
    shares = np.empty(densities.shape[1], np.float32)
    for frame in range(len(ratios)):
        shares[:] = 0
        for column in range(len(units)):
            if ratios[frame, column] > 0:
                ratio, unit = ratios[frame, column], units[column]
                for density in range(len(shares)):
                    share = ratio * densities[frame, density] * weights[unit, density]
                    weight_counts[unit, density] += share
                    shares[density] += share
        for density in range(len(moments)):
            if shares[density] > _NEGLIGIBLE_SHARE:
                for power in range(powers.shape[1]):
                    moments[density, power] += shares[density] * powers[frame, power]


def gaussians(moments: Sums, unseen_means: Floats) -> tuple[Floats, Floats]:
    """Return means and variances from sums of features, their squares and 1."""
    sums, squares = np.split(moments[..., :-1], 2, axis=-1)
    counts = moments[..., -1:]
    means = (sums + 1e-3 * unseen_means) / (counts + 1e-3)
    scatter = squares - means * sums
    usual = scatter.sum(axis=-2, keepdims=True) / counts.sum(axis=-2, keepdims=True)
    variances = (scatter + _VARIANCE_PRIOR * usual) / (counts + _VARIANCE_PRIOR)
    return means.astype(np.float32), variances.clip(VARIANCE_FLOOR).astype(np.float32)


def sum_by(labels: NDArray[np.integer], values: NDArray) -> tuple[NDArray, Sums]:
    """Return the distinct labels, and the sum of each one's rows."""
    order = np.argsort(labels, kind="stable")
    distinct, starts = np.unique(labels[order], return_index=True)
    return distinct, np.add.reduceat(values[order], starts, dtype=np.float64)


def _normalised(counts: NDArray[np.floating]) -> NDArray[np.floating]:
    return counts / counts.sum(axis=-1, keepdims=True)
