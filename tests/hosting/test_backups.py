import shutil
import zipfile
from urllib.parse import quote

import pytest

from qa.hosting.environment import stored_secret_key
from tests.support.processes import Installation
from tests.support.stored_release import RELEASES

OLDER = RELEASES / "0.1.0" / "backup.zip"
NOTE = 'Señora O\'Neil said:\n\\. "COMMIT;"'
COUNT = "SELECT count(*) FROM accounts_auditevent WHERE subject = %s"
SAVE_KEYS = """
from django.contrib.sessions.backends.db import SessionStore
from qa.agents.cipher import encrypt
from qa.agents.secrets import set_secret
from qa.agents.services import create_agent
agent = create_agent(slug="desk", name="Desk", user=None)
set_secret(agent=agent, name="vapi_secret", value="from-the-vendor", user=None)
Channel.objects.create(name="chat", encrypted_url=encrypt("https://chat.invalid"), topics=[])
SessionStore().create()
from qa.calls.erased_calls import refuse_caller, refuse_ids
refuse_caller("+17375550188", [None])
refuse_ids([(agent.pk, "CA" + "5f" * 16), (agent.pk, "737-555-0188.json")])
"""
READ_KEY = """
from qa.agents.secrets import get_secret
print(get_secret(Agent.objects.get(slug="desk"), "vapi_secret"))
"""
ARE_ERASED = """
from qa.calls.erased_calls import Named, are_erased
calls = Named(["CA" + "5f" * 16]), Named(["737-555-0188.json"]), Named([], "+17375550188")
print(are_erased(Agent.objects.get(slug="desk"), calls))
"""


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    made = Installation(tmp_path_factory.mktemp("source"))
    with made.postgres.running():
        script = f"AuditEvent.objects.create(action='noted', subject={NOTE!r})"
        made.run("shell", "--command", script + SAVE_KEYS)
        made.other_disk = tmp_path_factory.mktemp("other-disk")
        (made.other_disk / "c-1.mp3").write_bytes(bytes(range(256)))
        (made.data_dir / "media").mkdir(exist_ok=True)
        (made.data_dir / "media" / "recordings").symlink_to(made.other_disk)
        made.backup = made.folder / "backup.zip"
        made.run("backup", made.backup)
        yield made


@pytest.fixture(scope="module")
def older(tmp_path_factory):
    """An installation with a key of its own, into which release 0.1.0's backup was restored."""
    made = Installation(tmp_path_factory.mktemp("older"))
    made.own_key = stored_secret_key(made.data_dir)
    with made.postgres.running():
        made.run("restore", OLDER)
        made.keys = [file.read_text() for file in sorted(made.data_dir.glob("secret_key*"))]
        yield made


def test_a_backup_survives_a_trip_through_an_external_database(source, installation, tmp_path):
    source.sql("CREATE ROLE ordinary LOGIN")
    source.sql("CREATE DATABASE elsewhere OWNER ordinary")
    external = Installation(tmp_path / "external")
    host = quote(str(source.postgres.host), safe="")
    external.environment["DATABASE_URL"] = f"postgresql://ordinary@/elsewhere?host={host}"
    external.run("restore", source.backup)
    external.run("backup", tmp_path / "again.zip")
    assert not external.postgres.cluster.exists()

    with installation.postgres.running():
        installation.run("restore", tmp_path / "again.zip")
        assert installation.sql(COUNT, NOTE) == [(1,)]
        assert installation.sql("SELECT to_regnamespace('pgmq')") == [("pgmq",)]
        assert installation.sql("SELECT 1 FROM pg_stats WHERE tablename = 'accounts_auditevent'")
    assert (installation.data_dir / "media/recordings/c-1.mp3").read_bytes() == bytes(range(256))
    assert source.backup.stat().st_mode & 0o777 == 0o600


def test_a_backup_holds_no_key_and_no_session(source):
    [(session,)] = source.sql("SELECT session_key FROM django_session")
    [(erasure_key,)] = source.sql("SELECT key FROM calls_erasurekey")
    with zipfile.ZipFile(source.backup) as archive:
        contents = b"".join(map(archive.read, archive.namelist()))
    assert erasure_key.encode() not in contents
    for secret in ((source.data_dir / "secret_key").read_text(), "from-the-vendor", session):
        assert secret.encode() not in contents


def test_a_restore_elsewhere_asks_for_the_vendors_keys_until_it_has_the_secret_key(
    source, installation
):
    with installation.postgres.running():
        said = installation.run("restore", source.backup).stdout
        assert "  alert address of chat\n  vapi secret of desk\n" in said
        assert str(installation.data_dir / "secret_key") in said
        assert "Erased callers' numbers were locked" in said
        shutil.copy(source.data_dir / "secret_key", installation.data_dir)
        said = installation.run("shell", "--command", READ_KEY + ARE_ERASED).stdout
        assert "from-the-vendor\n[True, False, False]" in said

        assert "locked" not in installation.run("restore", source.backup, "--replace").stdout
        assert "[True, True, True]" in installation.run("shell", "--command", ARE_ERASED).stdout


def test_an_older_backup_brings_its_key_and_the_one_that_gives_way_is_kept(older):
    assert older.keys == [zipfile.ZipFile(OLDER).read("secret_key").decode(), older.own_key]


def test_restore_discards_data_only_when_told_to(source):
    source.sql("INSERT INTO accounts_auditevent VALUES (999, now(), 'noted', 'newer', '{}')")
    (source.other_disk / "newer.mp3").touch()
    assert "--replace" in source.run("restore", source.backup, status=2).stderr
    assert source.sql(COUNT, "newer") == [(1,)]

    assert "another secret key" not in source.run("restore", source.backup, "--replace").stdout
    assert source.sql(COUNT, "newer") == [(0,)]
    assert [file.name for file in source.other_disk.iterdir()] == ["c-1.mp3"]


def test_a_restore_applies_the_erasures_made_since_the_backup_whatever_the_secret_key(older):
    callers = "SELECT caller FROM calls_call WHERE caller <> '' ORDER BY id"
    before = older.sql(callers)
    older.run("erase_caller", before[0][0], "--yes")
    left = older.sql(callers)
    older.environment["CALLQA_SECRET_KEY"] = "another-key-" * 5
    assert "Erased again" in older.run("restore", OLDER, "--replace").stdout
    assert older.sql(callers) == left == [one for one in before if one != before[0]]


def test_a_backup_found_damaged_at_its_very_end_changes_nothing(source, tmp_path):
    damaged = tmp_path / "damaged.zip"
    with zipfile.ZipFile(source.backup) as whole, zipfile.ZipFile(damaged, "w") as stored:
        for name in whole.namelist():
            stored.writestr(name, whole.read(name).replace(b"noted", b"other"))
    damaged.write_bytes(damaged.read_bytes().replace(b"dump complete", b"dump c0mplete"))

    assert "damaged" in source.run("restore", damaged, "--replace", status=2).stderr
    assert source.sql("SELECT 1 FROM accounts_auditevent WHERE action = 'noted'")


def test_the_embedded_database_is_saved_before_an_upgrade(source):
    source.sql("DROP TABLE django_session; DELETE FROM django_migrations WHERE app = 'sessions'")
    source.run("clearsessions")
    [saved] = (source.data_dir / "backups").iterdir()
    dump = zipfile.ZipFile(saved).read("database.sql").decode()
    assert "Señora" in dump
    assert "django_session" not in dump
