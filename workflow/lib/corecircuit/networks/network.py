"""The signed network, which a circuit is too."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from corecircuit.errors import InputError, listing, suggestion
from corecircuit.storage import read_json, write_json

if TYPE_CHECKING:
    import pandas as pd

ACTIVATION, INHIBITION = 1, 2


class Dropped(NamedTuple):
    """An entry of the input that did not become an edge. `line` is 0 in a format without lines."""

    line: int
    source: str
    target: str
    reason: str
    detail: str = ""


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """Genes, and at most one edge for each ordered pair of them.

    `sources` and `targets` index `genes`. `types` holds RACIPE's codes, 1 to 6: odd ones activate and even
    ones inhibit. `notes` holds what reading the file left out or noticed, a sentence each, and `dropped`
    each entry that it left out.
    """

    genes: list[str]
    sources: np.ndarray
    targets: np.ndarray
    types: np.ndarray
    notes: tuple[str, ...] = field(default=())
    dropped: tuple[Dropped, ...] = field(default=())

    @classmethod
    def from_edges(
        cls, edges: Iterable[tuple[str, str, int]], genes: Iterable[str] = (), notes: Iterable[str] = ()
    ) -> Self:
        """From (source, target, type) rows. `genes` come first, then the others as they appear."""
        index = {gene: i for i, gene in enumerate(genes)}
        rows = [(index.setdefault(s, len(index)), index.setdefault(t, len(index)), k) for s, t, k in edges]
        sources, targets, types = np.array(rows, dtype=np.int64).reshape(-1, 3).T.copy()
        return cls(list(index), sources, targets, types, tuple(notes))

    @classmethod
    def from_matrix(cls, matrix: np.ndarray, genes: Iterable[str]) -> Self:
        """From types indexed [source, target], with 0 for no edge."""
        sources, targets = np.nonzero(matrix)
        return cls(list(genes), sources, targets, matrix[sources, targets].astype(np.int64))

    @classmethod
    def require(cls, given: object) -> None:
        if not isinstance(given, cls):
            raise InputError(
                f"Expected a Network, not a {type(given).__name__}. Read it with cc.read_network."
            )

    def rows(self) -> list[tuple[str, str, int]]:
        columns = self.sources.tolist(), self.targets.tolist(), self.types.tolist()
        return [(self.genes[s], self.genes[t], kind) for s, t, kind in zip(*columns, strict=True)]

    @cached_property
    def edges(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.rows(), columns=["Source", "Target", "Type"])

    @property
    def inhibits(self) -> np.ndarray:
        """A bool an edge."""
        return self.types % 2 == 0

    @property
    def regulated(self) -> np.ndarray:
        """A bool a gene. A self-loop counts as a regulator."""
        return np.bincount(self.targets, minlength=len(self.genes)) > 0

    @property
    def regulated_genes(self) -> list[str]:
        """The rest are inputs, whose levels are only noise."""
        return [gene for gene, regulated in zip(self.genes, self.regulated, strict=True) if regulated]

    def matrix(self) -> np.ndarray:
        """Types indexed [source, target], with 0 for no edge."""
        matrix = np.zeros((len(self.genes),) * 2, dtype=np.int8)
        matrix[self.sources, self.targets] = self.types
        return matrix

    def subnetwork(self, genes: Iterable[str]) -> Self:
        """These genes, in this network's order, with all the edges among them."""
        kept = set(genes)
        edges = [row for row in self.rows() if row[0] in kept and row[1] in kept]
        part = self.from_edges(edges, [gene for gene in self.genes if gene in kept], self.notes)
        return replace(part, dropped=self.dropped)

    def check_genes(self, genes: Iterable[str]) -> None:
        """Refuse genes that are not in this network, with near matches."""
        known = set(self.genes)
        if unknown := [gene for gene in genes if gene not in known]:
            others = f" Also unknown: {listing(map(repr, unknown[1:]))}." if unknown[1:] else ""
            advice = suggestion(str(unknown[0]), self.genes) or " Use the names as the network writes them."
            raise InputError(f"The network has no gene {unknown[0]!r}.{advice}{others}")

    def around(self, genes: str | Iterable[str], steps: int = 1) -> Self:
        """These genes and all within `steps` edges of them, either way, with the edges among them."""
        named = [genes] if isinstance(genes, str) else list(genes)
        self.check_genes(named)
        neighbours: dict[str, set[str]] = {gene: set() for gene in self.genes}
        for source, target, _ in self.rows():
            neighbours[source].add(target)
            neighbours[target].add(source)
        kept, front = set(named), set(named)
        for _ in range(min(steps, len(self.genes))):
            front = {other for gene in front for other in neighbours[gene]} - kept
            kept |= front
        return self.subnetwork(kept)

    def components(self, strong: bool = False) -> list[list[str]]:
        """The genes of each connected part, largest first; ties go by name."""
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        graph = coo_array((self.types, (self.sources, self.targets)), shape=(len(self.genes),) * 2)
        count, labels = connected_components(graph, connection="strong" if strong else "weak")
        parts: list[list[str]] = [[] for _ in range(count)]
        for gene, label in zip(self.genes, labels, strict=True):
            parts[label].append(gene)
        return sorted(parts, key=lambda part: (-len(part), min(part)))

    def largest_component(self) -> Self:
        """The largest strongly connected component."""
        return self.subnetwork(self.components(strong=True)[0])

    def dropped_table(self) -> "pd.DataFrame":
        """What reading left out and why, a row an entry."""
        import pandas as pd

        return pd.DataFrame(self.dropped, columns=Dropped._fields)

    def summary(self) -> dict[str, Any]:
        """The network's size, the number of entries left out for each reason, and the notes."""
        return {
            "genes": len(self.genes),
            "edges": len(self.types),
            "inhibitions": int(self.inhibits.sum()),
            "dropped": dict(Counter(row.reason for row in self.dropped)),
            "notes": list(self.notes),
        }

    def record(self) -> dict[str, Any]:
        return {"genes": self.genes, "edges": self.rows(), "notes": self.notes}

    def save(self, path: str | Path) -> None:
        """Store the network whole, as JSON: an edge table would lose isolated genes and the genes' order."""
        write_json(self.record() | {"dropped": self.dropped}, path)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        record = read_json(path)
        dropped = tuple(Dropped(*row) for row in record.pop("dropped", ()))
        return replace(cls.from_edges(**record), dropped=dropped)

    def __eq__(self, other: object) -> bool:
        """The same genes and edges, in any order."""
        if not isinstance(other, Network):
            return NotImplemented
        return set(self.genes) == set(other.genes) and set(self.rows()) == set(other.rows())

    def _repr_html_(self) -> str:
        notes = "".join(f"<p>{escape(note)}</p>" for note in self.notes)
        return f"<p>{self!r}</p>{notes}{self.edges.to_html(max_rows=20, index=False)}"

    def __repr__(self) -> str:
        return f"Network({len(self.genes)} genes, {len(self.types)} edges, {self.inhibits.sum()} inhibitions)"
