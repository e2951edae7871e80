"""Turn a real LLM judge's verdicts on tau2-bench into a file for `callqa calibrate --pairs`.

    python -m benchmarks.tau_judge_pairs DATA > pairs.csv

DATA holds tau-bench/tau2/judge_verdicts.csv, tabulated from pull request 103 of
sierra-research/tau2-bench by Serhat Hakki Akdag. Each judge prompt becomes a criterion. The
benchmark's reward, which a program computes from the final database, takes the human's place.
"""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

from calibration.pairs import COLUMNS
from scoring.errors import InputError
from scoring.formats.tables import Table, csv_lines, read_table

# The judge often strayed from pass and fail. Any word that is not here counts as a fail.
PASSING = {"pass", "satisfied", "satisfactory", "compliant", "correct"}


def pairs(verdicts: Table) -> Iterator[tuple[str, ...]]:
    for row in verdicts:
        yield (
            row.text("simulation_id"),
            row.text("judge_prompt"),
            "pass" if row.number("reward") == 1 else "fail",
            "pass" if row.name("judge_verdict") in PASSING else "fail",
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", type=Path)
    try:
        verdicts = read_table(
            parser.parse_args().data / "tau-bench/tau2/judge_verdicts.csv",
            required=("simulation_id", "judge_prompt", "reward", "judge_verdict"),
        )
        sys.stdout.writelines(csv_lines(COLUMNS, pairs(verdicts)))
    except InputError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
