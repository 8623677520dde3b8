"""The node types of a corpus, and the paths between them."""

from collections.abc import Mapping, Sequence

from matplotlib.axes import Axes

from graphphon.plots.style import axes
from graphphon.schema import NODES

_PLACES = {
    "Recording": (0, 3),
    "Talker": (0, 1.6),
    "Annotation": (0, 4),
    "Utterance": (1.1, 3),
    "WordToken": (2.1, 3),
    "Syllable": (1.9, 1.6),
    "Token": (1.5, 0.3),
    "Pronunciation": (3.3, 3),
    "Word": (3.3, 1.6),
    "Phone": (3.3, 0.3),
    "Landmark": (0, 0.3),
    "Exemplar": (1.5, -0.8),
    "Label": (3.3, -0.8),
}
_TYPES = ("Talker", "Recording", "Word", "Pronunciation", "Phone", "Label")


def plot_schema(
    counts: Mapping[str, int], relations: Mapping[str, Sequence[str]], *, ax: Axes | None = None
) -> Axes:
    """Draw an arrow for each to-one path, unless it is only a short cut for two others."""
    ax, boxes = axes(ax, (7, 3.8)), {}
    for name, (x, y) in _PLACES.items():
        if counts[name]:
            shade = "#FBE3CF" if name in _TYPES else "#D6E9F5"
            box = {"boxstyle": "round,pad=0.4", "fc": shade, "ec": "0.5", "lw": 0.7}
            label = f"{name}\n{counts[name]:,}"
            boxes[name] = ax.text(x, y, label, ha="center", va="center", size=9, bbox=box)
    order = ["Token", "Syllable", "WordToken", "Utterance"]
    targets = {
        name: {r.target for r in NODES[name].relations if r.name in relations[name]} - {name}
        for name in boxes
    }
    for at, name in enumerate(order):  # a whole also points back at some of its parts
        targets.get(name, set()).difference_update(order[:at])
    targets.get("Exemplar", set()).update(boxes.keys() & {"Label"})
    targets.get("Annotation", set()).discard("Talker")
    for name, near in targets.items():
        for target in near.difference(*(targets[other] for other in near)):
            ends = {
                "patchA": boxes[name].get_bbox_patch(),
                "patchB": boxes[target].get_bbox_patch(),
            }
            arrow = {"arrowstyle": "-|>", "color": "0.4", "lw": 0.9} | ends
            ax.annotate("", _PLACES[target], _PLACES[name], arrowprops=arrow)
    heights = [_PLACES[name][1] for name in boxes] or [0]
    ax.set(xlim=(-0.5, 3.85), ylim=(min(heights) - 0.45, max(heights) + 0.45))
    ax.set_axis_off()
    return ax
