"""What running scenarios costs with an agent that answers at once, on records alone.

    python -m benchmarks.runner_overhead

It times the whole `callqa run_scenarios` process, start-up included, and keeps the best of three.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from scoring.example import copy_example
from scoring.figures import text_table

REPEATS = 3
SCENARIOS = 15


def timed(command: list[str]) -> tuple[float, float]:
    before, started = os.times(), time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    elapsed, after = time.perf_counter() - started, os.times()
    cpu = after.children_user + after.children_system
    return elapsed, cpu - before.children_user - before.children_system


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        copy_example(folder)
        scenarios = sorted((folder / "scenarios").iterdir())[:SCENARIOS]
        command = [sys.executable, "-m", "qa", "run_scenarios", *map(str, scenarios)]
        command += ["--candidate", str(folder / "agents/v2.yaml"), "--records-only"]
        for runs in (1, 10, 100):
            elapsed, cpu = min(timed([*command, "--runs", str(runs)]) for _ in range(REPEATS))
            rows.append([f"{runs * SCENARIOS:,}", f"{elapsed:.2f}", f"{cpu:.2f}"])
    print(text_table(["Runs", "Seconds", "CPU seconds"], rows))


if __name__ == "__main__":
    main()
