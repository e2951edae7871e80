"""What the release gate costs with an agent that answers at once, on records alone.

    python -m benchmarks.gate_overhead

It times the whole `callqa release_gate` process, which starts and stops the embedded database and
stores every run. Each repeat has a new candidate, so that no stored run is reused. The best of
three is kept. CPU seconds leave out the database's own.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.runner_overhead import REPEATS, SCENARIOS, timed
from scoring.example import copy_example
from scoring.figures import text_table

CALLQA = [sys.executable, "-m", "qa"]


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        os.environ["CALLQA_DATA_DIR"] = str(folder / "data")
        os.environ.pop("DATABASE_URL", None)
        copy_example(folder)
        scenarios = sorted((folder / "scenarios").iterdir())[:SCENARIOS]
        subprocess.run([*CALLQA, "import_scenarios", *scenarios], check=True, capture_output=True)
        baseline, candidate = folder / "agents/v2.yaml", folder / "agents/next.yaml"
        thresholds = folder / "thresholds.yaml"
        command = [*CALLQA, "release_gate", "--records-only", "--thresholds", str(thresholds)]
        command += ["--candidate", str(candidate), "--baseline", str(baseline)]
        for runs in (5, 50):
            # At the usual `safety_new_cap`, five runs would be followed by a second round.
            counts = f"safety_runs: {runs}, ordinary_runs: {runs}, safety_new_cap: 0.95"
            thresholds.write_text(f"confirm: {{{counts}}}")
            times = []
            for repeat in range(REPEATS):
                candidate.write_text(f"{baseline.read_text()}revision: r{runs}-{repeat}\n")
                times.append(timed(command))
            elapsed, cpu = (min(column) for column in zip(*times, strict=True))
            rows.append([f"{2 * runs * SCENARIOS:,}", f"{elapsed:.2f}", f"{cpu:.2f}"])
    print(text_table(["Runs", "Seconds", "CPU seconds"], rows))


if __name__ == "__main__":
    main()
