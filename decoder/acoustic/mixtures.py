"""Scoring tied mixtures of diagonal Gaussians, a frame in each lane."""

import numpy as np
from numpy.typing import NDArray

from ..jit import kernel
from .interface import Scores
from .lanes import WIDTH, larger, load, rough_exp, rough_log, spread, store

type Floats = NDArray[np.float32]

DENSITY_MULTIPLE = 4  # The kernel takes this many Gaussians a step.


class TiedMixtures:
    """Units that each mix the Gaussians of one shared codebook in every feature stream.

    `means` and `variances` are [stream, codebook, density, dimension], `weights` is
    [stream, unit, density] and `codebooks` is [unit]. No density counts as more than `depth` nats
    below its stream's best, so that one odd frame cannot sink a hypothesis.
    """

    def __init__(
        self,
        means: Floats,
        variances: Floats,
        weights: Floats,
        codebooks: NDArray[np.int32],
        depth: float,
    ) -> None:
        streams, codebook_count, densities, dimensions = means.shape
        if not (
            means.size
            and variances.shape == means.shape
            and weights.shape == (streams, len(codebooks), densities)
            and densities % DENSITY_MULTIPLE == 0
            and 0 <= codebooks.min() <= codebooks.max() < codebook_count
            and 0 < depth * streams <= 70
        ):
            raise ValueError("the mixtures' arrays do not fit together")
        self.dimensions = streams * dimensions
        self.unit_count = len(codebooks)
        # A log density is the sum over dimensions of (square * x + linear) * x, plus a constant.
        square, linear = -0.5 / variances, means / variances
        constants = -0.5 * (np.log(variances) + means * linear).sum(axis=-1)
        terms = np.stack([square, linear], axis=-1)
        terms = terms.reshape(streams, -1, DENSITY_MULTIPLE, dimensions, 2).swapaxes(2, 3)
        self._arrays = (
            np.array(terms.reshape(*terms.shape[:2], -1), np.float32, order="C"),
            np.array(constants.reshape(streams, -1), np.float32, order="C"),
            np.require(weights, np.float32, ("C", "W")),
            np.array(codebooks, np.int32),
            np.float32(depth),
        )

    def score(self, features: Floats, units: NDArray[np.int32]) -> Scores:
        """Return log likelihoods [frame, unit], up to a constant a frame, filled for `units`."""
        scores = np.zeros((len(features), self.unit_count), np.float32)
        if not _score(features, units, *self._arrays, scores):
            raise ValueError(f"need {self.dimensions} features and units below {self.unit_count}")
        return scores


@kernel
def _rows(count: int) -> Floats:
    """Rows of lanes that cross no cache line, so that they load twice as fast."""
    memory = np.empty((count + 1) * WIDTH, np.float32)
    return memory[-np.intp(memory.ctypes.data // 4) % WIDTH :]


@kernel
def _densities(
    features: Floats, terms: Floats, constants: Floats, depth: np.float32, densities: Floats
) -> None:
    """Fill a row for each Gaussian of one stream with its density relative to the best."""
    best = spread(-1e30)
    for group in range(len(terms)):
        first = 4 * group
        a, b = spread(constants[first]), spread(constants[first + 1])
        c, d = spread(constants[first + 2]), spread(constants[first + 3])
        for dimension in range(terms.shape[1] // 8):
            x, at = load(features, dimension), 8 * dimension
            a = a + (spread(terms[group, at]) * x + spread(terms[group, at + 1])) * x
            b = b + (spread(terms[group, at + 2]) * x + spread(terms[group, at + 3])) * x
            c = c + (spread(terms[group, at + 4]) * x + spread(terms[group, at + 5])) * x
            d = d + (spread(terms[group, at + 6]) * x + spread(terms[group, at + 7])) * x
        store(densities, first, a)
        store(densities, first + 1, b)
        store(densities, first + 2, c)
        store(densities, first + 3, d)
        best = larger(larger(larger(a, b), larger(c, d)), best)
    for row in range(len(constants)):
        store(densities, row, rough_exp(larger(load(densities, row) - best, spread(-depth))))


@kernel
def _mix(
    densities: Floats,
    weights: Floats,
    codebooks: NDArray[np.int32],
    units: NDArray[np.int32],
    products: Floats,
) -> None:
    """Multiply each unit's row by its mixture, sharing loads among four units of a codebook."""
    size = weights.shape[1]
    first = 0
    while first < len(units):
        codebook, last = codebooks[units[first]], first
        while last < min(first + 3, len(units) - 1) and codebooks[units[last + 1]] == codebook:
            last += 1
        rows = first, min(first + 1, last), min(first + 2, last), last
        p, q = np.uintp(units[rows[0]]), np.uintp(units[rows[1]])
        r, s = np.uintp(units[rows[2]]), np.uintp(units[rows[3]])
        a = b = c = d = e = f = g = h = spread(0)
        for pair in range(size // 2):
            even, odd = 2 * pair, 2 * pair + 1
            x, y = load(densities, codebook * size + even), load(densities, codebook * size + odd)
            a, e = a + spread(weights[p, even]) * x, e + spread(weights[p, odd]) * y
            b, f = b + spread(weights[q, even]) * x, f + spread(weights[q, odd]) * y
            c, g = c + spread(weights[r, even]) * x, g + spread(weights[r, odd]) * y
            d, h = d + spread(weights[s, even]) * x, h + spread(weights[s, odd]) * y
        a, b = (a + e) * load(products, rows[0]), (b + f) * load(products, rows[1])
        c, d = (c + g) * load(products, rows[2]), (d + h) * load(products, rows[3])
        store(products, rows[0], a)
        store(products, rows[1], b)
        store(products, rows[2], c)
        store(products, rows[3], d)
        first = last + 1


@kernel
def _score(
    features: Floats,
    units: NDArray[np.int32],
    terms: Floats,
    constants: Floats,
    weights: Floats,
    codebooks: NDArray[np.int32],
    depth: np.float32,
    scores: Scores,
) -> bool:
    streams, dimensions = len(terms), terms.shape[2] // 8
    if features.shape[1] != streams * dimensions:
        return False
    for unit in units:
        if not 0 <= unit < len(codebooks):
            return False
    columns, densities, products = _rows(dimensions), _rows(constants.shape[1]), _rows(len(units))
    for start in range(0, len(features), WIDTH):
        count = min(WIDTH, len(features) - start)
        for row in range(len(units)):
            store(products, row, spread(1))
        for stream in range(streams):
            for dimension in range(dimensions):
                for lane in range(WIDTH):
                    value = features[start + min(lane, count - 1), stream * dimensions + dimension]
                    columns[dimension * WIDTH + lane] = value
            _densities(columns, terms[stream], constants[stream], depth, densities)
            _mix(densities, weights[stream], codebooks, units, products)
        for row in range(len(units)):
            store(products, row, rough_log(load(products, row)))
        for lane in range(count):
            for row in range(len(units)):
                scores[start + lane, np.uintp(units[row])] = products[row * WIDTH + lane]
    return True
