"""The blind benchmark's figure."""

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from corecircuit.figures.style import colours, themed

METHODS = {"index": "Wiring, with no count", "ward_index": "Ward, with the true count"}
COUNTS = {"nodes": "Nodes found", "between_nodes": "Wrong edges\nbetween nodes"}
LEVEL = "Edges perturbed (%)"


@themed()
def draw_blind(table: pd.DataFrame) -> Figure:
    """A column a circuit, and a dot a network: the groups' index, their count, and any search's mistakes."""
    table = table.assign(**{LEVEL: [f"{100 * level:g}" for level in table["level"]]})
    counts = [column for column in COUNTS if column in table and table[column].notna().any()]
    circuits, palette = table.groupby("circuit", sort=False), colours(2)
    figure = Figure(figsize=(1 + 4 * len(circuits), 3.2 + 2 * len(counts)), layout="constrained")
    ratios = [3] + [2] * len(counts)
    grid = figure.subplots(len(ratios), len(circuits), sharex=True, squeeze=False, height_ratios=ratios)
    dots = {"x": LEVEL, "order": table[LEVEL].unique(), "size": 4, "alpha": 0.5}
    for (name, part), (top, *below) in zip(circuits, grid.T, strict=True):
        indexes = part.rename(columns=METHODS).melt(LEVEL, list(METHODS.values()), "Groups by")
        both = {"data": indexes, "y": "value", "hue": "Groups by", "palette": palette, "ax": top}
        sns.stripplot(**both, **dots, jitter=False, legend=False)
        sns.pointplot(**both, x=LEVEL, errorbar=None, markers="_", linestyles=["-", "--"], linewidth=1.5)
        top.set(title=str(name).capitalize(), ylabel="Adjusted Rand index")
        top.set_ylim(min(0, table["ward_index"].min(), table["index"].min()) - 0.05, 1.05)
        top.legend().remove()
        for axes, column in zip(below, counts, strict=True):
            sns.swarmplot(part, y=column, **dots | {"size": 3, "alpha": 1}, color=palette[0], ax=axes)
            axes.set(ylabel=COUNTS[column], ylim=(-0.5, table[column].max() + 1))
            axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
        below[0].axhline(part["true_nodes"].iloc[0], color="grey", linestyle=":", zorder=0)
    figure.legend(*top.get_legend_handles_labels(), loc="outside upper center", ncols=2, frameon=False)
    return figure
