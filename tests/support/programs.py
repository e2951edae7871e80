import os
import shutil

import pytest


def find_program(*names, required_by):
    """The path of an optional program. Without it the test is skipped, or fails in CI."""
    for name in names:
        if path := shutil.which(name):
            return path
    if os.environ.get(required_by) == "1":
        pytest.fail(f"{names[0]} is not on PATH, and {required_by}=1 requires it.")
    pytest.skip(f"{names[0]} is not on PATH; install it to run this test.")
