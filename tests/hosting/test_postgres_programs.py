import tempfile
from pathlib import Path

import pytest
from django.core.exceptions import ImproperlyConfigured

from qa.hosting import postgres_programs
from qa.hosting.postgres_programs import MAJOR

programs = postgres_programs.programs.__wrapped__
ALL = ("postgres", "initdb", "pg_ctl", "pg_dump", "psql")


@pytest.fixture
def machine(monkeypatch):
    """One with no PostgreSQL, whose package channel is empty. The server's account may enter."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        root.chmod(0o755)
        monkeypatch.setenv("PATH", str(root / "path"))
        monkeypatch.setattr(postgres_programs, "_USUAL_FOLDERS", [root / "usual"])
        monkeypatch.setattr(postgres_programs, "_MACHINE_CACHE", root)
        monkeypatch.setattr(postgres_programs, "_own_cache", lambda: root)
        monkeypatch.setattr(postgres_programs, "_CHANNEL", (root / "channel").as_uri())
        yield root


def install(folder, major, names=ALL):
    folder.mkdir(parents=True)
    for name in names:
        (folder / name).write_text(f"#!/bin/sh\necho '{name} (PostgreSQL) {major}.1 (Debian)'\n")
    for path in (folder.parent, folder, *folder.iterdir()):
        path.chmod(0o755)
    return folder


def test_the_machines_own_is_preferred_to_a_fetched_one(machine):
    fetched = install(machine / f"postgresql-{MAJOR}" / "bin", MAJOR)
    assert programs() == fetched
    own = install(machine / "usual", MAJOR)
    assert programs() == own


@pytest.mark.parametrize(
    ("major", "names"), [(MAJOR - 1, ALL), (MAJOR + 1, ALL), (MAJOR, ALL[:-1])]
)
def test_another_version_or_half_an_installation_is_passed_over(machine, major, names):
    install(machine / "path", major, names)
    usual = install(machine / "usual", MAJOR)
    assert programs() == usual


def test_a_link_on_the_path_leads_to_the_other_programs(machine):
    own = install(machine / "own", MAJOR)
    (machine / "path").mkdir()
    (machine / "path" / "postgres").symlink_to(own / "postgres")
    assert programs() == own.resolve()


def test_a_failed_fetch_says_what_else_to_do_and_leaves_nothing_half_made(machine):
    with pytest.raises(ImproperlyConfigured, match=r"(?s)could not be fetched.*DATABASE_URL"):
        programs()
    assert [path.name for path in machine.iterdir()] == [f"postgresql-{MAJOR}.lock"]
