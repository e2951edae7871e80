"""A small installation as each release stored it, with what that release read back from it.

    python -m tests.support.stored_release

adds this release's folder. A folder is never made again: later releases must open it as it is.
"""

import json
import lzma
import tempfile
from importlib.metadata import version
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import httpx2

from tests.support.processes import ROOT, Installation, wait_for
from tests.support.webhooks import (
    BOOKED,
    SECRETS,
    as_bytes,
    content_type,
    example,
    signed,
    twilio_bodies,
)

RELEASES = ROOT / "tests" / "fixtures" / "releases"

_COUNT_ROWS = """
import json
from django.apps import apps
ours = [model for model in apps.get_models(True) if model.__module__.startswith("qa.")]
print(json.dumps({model._meta.label: model._base_manager.count() for model in ours}))
"""
_WAITING = (
    "print(Delivery.objects.exclude(due_at=None) or Call.objects.exclude(scoring_due_at=None))"
)
_USE_THE_REST = """
from qa.accounts.tokens import create_token
from qa.reviews.services import flag_call
admin = User.objects.get(username="admin")
create_token(user=admin, name="ci", by=None)
flag_call(call=Call.objects.live().earliest("pk"), user=admin, note="Señora O'Neil rang again")
admin.set_unusable_password()
admin.save()
"""


def read_back(installation):
    """Everything that a user can take out, and how many rows each model has."""

    def output(*command):
        return installation.run(*command).stdout

    scenarios, media = installation.folder / "scenarios", installation.data_dir / "media"
    output("export_scenarios", scenarios)
    calls = [json.loads(line) for line in output("export_calls").splitlines()]
    for call in calls:
        del call["scorecard"]["provisional"]  # It changes by itself, when a waiver expires.
    return {
        "rows": json.loads(output("shell", "--no-imports", "--command", _COUNT_ROWS)),
        "calls": {call["id"]: call for call in calls},
        "labels": sorted(output("export_labels").splitlines()),
        "scenarios": {file.name: file.read_text() for file in scenarios.rglob("*.yaml")},
        "recordings": {
            file.name: file.read_bytes().hex() for file in media.rglob("*") if file.is_file()
        },
    }


def expected_of(release):
    return json.loads(lzma.decompress((release / "expected.json.xz").read_bytes()))


def _fill(installation):
    """The demo, and a call with its recording and telephony events as the vendors send them."""
    installation.environment |= SECRETS | {"CALLQA_DEMO": "1"}
    server = installation.serve("--demo")
    wait_for(lambda: not (installation.data_dir / "demo" / "loading").exists(), timeout=180)
    bodies = [("elevenlabs", as_bytes(example(name))) for name in (BOOKED, "elevenlabs_audio")]
    for provider, body in [*bodies, *(("twilio", body) for body in twilio_bodies())]:
        url = f"{server.url}/webhooks/{provider}/default/"
        headers = signed(provider, body, url) | {"Content-Type": content_type(provider)}
        httpx2.post(url, content=body, headers=headers).raise_for_status()
    wait_for(lambda: "QuerySet []" in installation.run("shell", "--command", _WAITING).stdout)
    installation.run("shell", "--command", _USE_THE_REST)
    installation.run("backup", installation.folder / "backup.zip")
    return installation.folder / "backup.zip"


def _store(release):
    with tempfile.TemporaryDirectory() as scratch:
        demo, restored = Installation(Path(scratch, "demo")), Installation(Path(scratch, "again"))
        try:
            backup = _fill(demo)
        finally:
            demo.close()
        release.mkdir(parents=True)
        with ZipFile(backup) as made, ZipFile(release / "backup.zip", "w", ZIP_DEFLATED) as kept:
            for name in made.namelist():
                # The example agents' files are named by their place in this checkout.
                kept.writestr(name, made.read(name).replace(bytes(ROOT) + b"/", b"/srv/callqa/"))
        with restored.postgres.running():
            restored.run("restore", release / "backup.zip")
            expected = json.dumps(read_back(restored))
    (release / "expected.json.xz").write_bytes(lzma.compress(expected.encode()))


if __name__ == "__main__":
    _store(RELEASES / version("callqa"))
