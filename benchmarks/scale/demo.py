"""Starting with the demo, and how long that takes to load."""

from benchmarks.scale import starting


def measure() -> None:
    starting.measure(demo=True)
