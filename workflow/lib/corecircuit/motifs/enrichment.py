"""Whether a network holds more of each motif than its permutations do."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

from corecircuit.errors import InputError
from corecircuit.motifs.settings import COUNTS, RATIOS, Limits, Motifs
from corecircuit.networks.network import Network
from corecircuit.settings import Seeded

STATISTICS = (*COUNTS, *RATIOS)


@dataclass(frozen=True)
class Enriched:
    """`table` has a row for each background and statistic, and each of `null` a row a permutation."""

    table: pd.DataFrame
    null: dict[str, pd.DataFrame]

    @classmethod
    def of(cls, observed: Mapping[str, np.ndarray], null: Mapping[str, np.ndarray]) -> Self:
        """p = (1 + b) / (1 + n), where b of n permutations reach the network's value.

        The false discovery rate is Benjamini and Hochberg's, over the statistics of one background.
        """
        tables = []
        for background, rows in null.items():
            p = (1 + (rows >= observed[background]).sum(axis=0)) / (1 + len(rows))
            columns = {"background": background, "statistic": STATISTICS, "observed": observed[background]}
            columns |= {"null_mean": rows.mean(axis=0), "null_sd": rows.std(axis=0)}
            tables.append(pd.DataFrame(columns | {"p": p, "fdr": false_discovery_control(p)}))
        frames = {background: pd.DataFrame(rows, columns=STATISTICS) for background, rows in null.items()}
        return cls(pd.concat(tables, ignore_index=True), frames)


def measure_enrichment(network: Network, seed: int = 1, **options: Any) -> Enriched:
    """Test every count and ratio. The options are the settings of `Limits` and of `Enrichment`."""
    from corecircuit.motifs.null import observe, sample_null

    Network.require(network)
    limits = {key: options.pop(key) for key in Limits.model_fields if key in options}
    settings, seed = Motifs.checked(**limits, enrichment=options), Seeded.checked(seed=seed).seed
    backgrounds, numbers = settings.enrichment.backgrounds, range(settings.enrichment.permutations)
    if not numbers:
        raise InputError("Setting 'permutations' cannot be 0: a test needs at least one.")
    return Enriched.of(
        {background: observe(network, background, settings, seed) for background in backgrounds},
        {background: sample_null(network, background, settings, seed, numbers) for background in backgrounds},
    )
