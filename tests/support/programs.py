"""Programs that only some tests need, and a last line for the tests that went without."""

import os
import shutil
from collections import Counter

import pytest


def find_program(*names, required_by):
    """The path of an optional program. Without it the test is skipped, or fails in CI."""
    for name in names:
        if path := shutil.which(name):
            return path
    if os.environ.get(required_by) == "1":
        pytest.fail(f"{' or '.join(names)} is not on PATH, and {required_by}=1 requires it.")
    pytest.skip(f"need {' or '.join(names)} on the PATH")


def pytest_unconfigure(config):
    """After pytest's own summary, which is green however much was skipped."""
    terminal = config.pluginmanager.get_plugin("terminalreporter")
    if skipped := terminal and terminal.stats.get("skipped"):
        reasons = Counter(report.longrepr[2].removeprefix("Skipped: ") for report in skipped)
        parts = "; ".join(f"{count} that {reason}" for reason, count in reasons.most_common())
        terminal.write_line(f"NOT RUN: {parts}.", yellow=True, bold=True)
