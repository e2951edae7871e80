import os
import subprocess
import sys

from tests.support.processes import ROOT

NEEDS_A_BROWSER = """
import pytest
from tests.support.programs import find_program

@pytest.mark.parametrize("page", [1, 2])
def test_page(page):
    find_program("no-such-browser", required_by="BROWSER_IS_REQUIRED")
"""


def test_a_run_ends_by_saying_what_did_not_run(tmp_path):
    (tmp_path / "test_pages.py").write_text(NEEDS_A_BROWSER)
    result = subprocess.run(
        [sys.executable, "-m", "pytest", "-p", "tests.support.programs"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(ROOT), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        capture_output=True,
        text=True,
    )
    assert result.stdout.splitlines()[-1] == "NOT RUN: 2 that need no-such-browser on the PATH."
