"""Large ensembles of the network, to measure circuits against."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from corecircuit.circuits import distribution, score
from corecircuit.circuits.behaviour import regulated_z
from corecircuit.circuits.distance import (
    Slices,
    distance,
    distance_over_genes,
    membership,
    slice_genes,
    slice_groups,
)
from corecircuit.circuits.grades import closeness
from corecircuit.circuits.scorer import FRESH_DRAWS, Scorer
from corecircuit.circuits.space import Circuit
from corecircuit.cores import one_blas_thread
from corecircuit.dynamics.settings import Racipe
from corecircuit.networks.network import Network

TIMES, MOST_MODELS, MOST_LEVELS = 5, 50_000, 10**7


def large_ensemble(network: Network, racipe: Racipe, seed: int) -> np.ndarray:
    """Standardised levels [gene, model] of five times the usual models, or as many as the limits allow.

    With 10,000, chance in the shares of two distant states moves a distance by more than most edges do.
    """
    from corecircuit.dynamics.ensemble import simulate

    models = min(TIMES * racipe.models, MOST_MODELS, MOST_LEVELS // len(network.genes))
    settings: dict[str, Any] = racipe.model_dump() | {"models": models, "solver": "tuned"}
    return regulated_z(network, simulate(network, seed=seed, **settings).levels.to_numpy()).T.astype(
        np.float32
    )


@dataclass(frozen=True)
class Yardstick:
    """A second ensemble of the network, and how far from it the first one lies, as it is and shuffled."""

    z: np.ndarray  # [gene, model]
    slices: Slices
    floor: float
    shuffled: float

    @classmethod
    @one_blas_thread()
    def of(cls, network: Network, first: np.ndarray, racipe: Racipe, seed: int) -> Self:
        """`first` is the `large_ensemble` that the search saw."""
        random = np.random.default_rng([seed, FRESH_DRAWS])
        second = large_ensemble(network, racipe, int(random.integers(2**63)))
        slices, shuffled = slice_genes(second, random), random.permuted(first, axis=1)
        return cls(second, slices, float(distance(first, slices)), float(distance(shuffled, slices)))

    @one_blas_thread()
    def measure(self, scorer: Scorer, circuit: Circuit, groups: Mapping[str, str]) -> dict[str, float]:
        """A circuit's distance over genes, and its closeness."""
        found = distance_over_genes(scorer.z(circuit, self.z.shape[1]), self.slices, groups)
        return {"distance": found, "closeness": closeness(found, self.floor, self.shuffled)}

    @one_blas_thread()
    def scorer(self, like: Scorer, spheres: score.Target, groups: Mapping[str, str]) -> Scorer:
        """The distribution score, with new models on both sides and new directions."""
        seed = like.seed[0], FRESH_DRAWS
        target = distribution.Target(slice_groups(self.z, membership(groups.values()), seed), spheres)
        return Scorer(target, like.possible, like.ranges, like.settings, seed)
