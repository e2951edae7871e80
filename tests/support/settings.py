"""The product's settings, cut off from the developer's own keys, data and services."""

import os
import tempfile

for _name in list(os.environ):
    if (
        _name.startswith(("ANTHROPIC_", "OPENAI_", "AWS_", "CALLQA_", "CELERY_"))
        and "_REQUIRE_" not in _name
    ):
        del os.environ[_name]

# Removed at exit. A command that a test runs inherits it, and so never meets real data.
_scratch = tempfile.TemporaryDirectory(prefix="callqa-test-")
os.environ["CALLQA_DATA_DIR"] = _scratch.name

from qa.settings import *  # noqa: E402, F403

# No host, until a fixture starts one.
CALLQA_ELEVENLABS_URL = CALLQA_GITHUB_URL = CALLQA_TWILIO_URL = ""
CALLQA_WAKE_INTERVAL_S = 0
AXES_ENABLED = False
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # Otherwise every test client lists all static files first.
