"""How callqa holds up with many calls.

    python -m benchmarks.scale [MEASURE...] [--calls N] [--copies N] [--data DIR]

import    stored and searchable, with peak memory
scoring   scored by the local judge and stored, in one process
pages     the server's time for each page, over HTTP
plans     each page's queries, and any that read a whole large table
browser   save key to next call in Chromium, and the cold review page's weight
indexes   the pages that each index on calls saves, on constructed rows
starting  first start, restart and idle memory, on a folder of its own
demo      the same with the demo, and how long that takes to load

With no MEASURE, all are taken. A measure first does whatever import and scoring it needs.
DIR is kept, and a later run goes on from what it holds.
"""

import argparse
import os
import tempfile
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path

import django

MEASURES = ("import", "scoring", "pages", "plans", "browser", "indexes", "starting", "demo")
OUTSIDE_SETTINGS = ("CALLQA_", "ANTHROPIC_", "OPENAI_", "DATABASE_URL", "CELERY_BROKER_URL")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("measures", metavar="MEASURE", nargs="*", default=MEASURES)
    parser.add_argument("--calls", metavar="N", type=int, default=10_000, help="default: 10000")
    parser.add_argument(
        "--copies", metavar="N", type=int, default=1, help="hold each scored call N times"
    )
    parser.add_argument("--data", metavar="DIR", type=Path, help="default: a temporary folder")
    options = parser.parse_args()
    if unknown := set(options.measures) - set(MEASURES):
        parser.error(f"unknown measure: {', '.join(sorted(unknown))}")
    if options.calls < 2000:
        parser.error("with fewer than 2000 calls, the review queue runs out")

    with ExitStack() as stack:
        folder = options.data or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        use_folder(folder.resolve())
        if on_calls := [name for name in MEASURES[:-3] if name in options.measures]:
            _measure_on_calls(on_calls, options.calls, options.copies)
        for name in set(MEASURES[-3:]) & set(options.measures):
            import_module(f"benchmarks.scale.{name}").measure()


def use_folder(folder: Path) -> None:
    """Never the user's own database, and never a paid judge."""
    for name in [name for name in os.environ if name.startswith(OUTSIDE_SETTINGS)]:
        del os.environ[name]
    os.environ.update(DJANGO_SETTINGS_MODULE="qa.settings", CALLQA_DATA_DIR=str(folder / "data"))
    django.setup()


def _measure_on_calls(measures: list[str], count: int, copies: int) -> None:
    from benchmarks.scale import load
    from benchmarks.scale.copies import copy_calls
    from qa.calls.models import Call
    from qa.hosting.database import open_database

    with open_database():
        load.import_calls(count, copies)
        if measures != ["import"]:
            load.score_calls()
            if copies > 1 and Call.objects.count() == count:
                copy_calls(copies)
        if on_pages := [name for name in measures if name not in ("import", "scoring")]:
            load.settle()
            for name in on_pages:
                import_module(f"benchmarks.scale.{name}").measure()


if __name__ == "__main__":
    main()
