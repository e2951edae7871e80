"""How long ordinary calls wait to be scored while a caller with many calls is erased.

    python -m benchmarks.erasure --calls 500

Every call reaches a real `callqa serve` as a signed webhook. The erasure is `erase_caller --yes`.
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path
from urllib.parse import urlsplit

from benchmarks.webhooks import EVENT, Sender, wait_until_scored
from scoring.figures import text_table
from tests.support.processes import Installation, wait_for
from tests.support.webhooks import SECRETS, conversation

NUMBER = "+17375550188"
USUAL_NUMBER = conversation("")["data"]["metadata"]["phone_call"]["external_number"]
IS_SCORED = "SELECT 1 FROM calls_call WHERE external_id = %s AND scorecard_id IS NOT NULL"


def waits(installation, sender, name):
    """Seconds until one ordinary call is acknowledged, and until it is scored."""
    acknowledged = sender.send(name, start := time.perf_counter())
    wait_for(lambda: installation.sql(IS_SCORED, name))
    return acknowledged, time.perf_counter() - start


def measure(installation, calls):
    installation.environment |= SECRETS
    port = urlsplit(installation.serve().url).port
    theirs = Sender(port, EVENT.replace(USUAL_NUMBER.encode(), NUMBER.encode()))
    for number in range(calls):
        theirs.send(f"theirs-{number}", 0)
    wait_until_scored(installation, calls)
    sender = Sender(port)
    before = [waits(installation, sender, f"before-{number}") for number in range(5)]
    erasure, during = installation.start("erase_caller", NUMBER, "--yes"), []
    while erasure.poll() is None:
        during.append(waits(installation, sender, f"during-{len(during)}"))
    if installation.sql("SELECT count(*) FROM calls_call") != [(len(before) + len(during),)]:
        raise SystemExit(f"The erasure did not delete exactly their calls.\n{erasure.output}")
    for name, timed in (("Before", before), ("During the erasure", during)):
        acknowledged, scored = zip(*timed, strict=True)
        seconds = (max(acknowledged), statistics.median(scored), max(scored))
        yield [name, str(len(timed)), *(f"{each:.2f} s" for each in seconds)]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--calls", type=int, default=500, help="from the caller who is erased")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        installation = Installation(Path(folder))
        try:
            rows = list(measure(installation, options.calls))
        finally:
            installation.close()
    print(text_table(["", "Calls", "Longest to acknowledge", "Median to score", "Longest"], rows))


if __name__ == "__main__":
    main()
