"""Fixtures: a real PostgreSQL for this test process, and tasks that run on commit."""

import os
from functools import cache

import pytest
from django.apps import apps
from django.conf import settings
from django.db import connection, transaction
from django.db.models.signals import post_migrate

from qa.agents.models import RubricVersion
from qa.hosting.postgres import EmbeddedPostgres
from scoring.example import RUBRIC_FILE
from scoring.rubric_text import RubricText
from tests.support.clusters import copy_cluster, migrated_cluster


def _serve_the_example_company(**kwargs):
    """The default agent's first rubric, whenever the test database is made or emptied.

    It is spelled out whole, so that a test can edit any line of it.
    """
    RubricVersion.objects.filter(agent__slug="default", number=1).update(**_example_rubric())


@cache
def _example_rubric():
    example = RubricText.load(str(RUBRIC_FILE))
    return {"text": example.whole, "base": "", "version": example.rubric.version}


@pytest.fixture(scope="session")
def django_db_modify_db_settings():
    """pytest-django asks for this only once a test needs the database."""
    post_migrate.connect(_serve_the_example_company, sender=apps.get_app_config("agents"))
    settings.DATABASES["default"]["TEST"]["NAME"] = f"test_callqa_{os.getpid()}"
    if settings.CALLQA_EMBEDDED_DATABASE:
        copy_cluster(migrated_cluster(), settings.CALLQA_DATA_DIR)
        settings.DATABASES["default"]["TEST"]["TEMPLATE"] = "postgres"
        with EmbeddedPostgres(settings.CALLQA_DATA_DIR).running():
            yield
    else:
        yield


@pytest.fixture(autouse=True)
def _commit_hooks(monkeypatch):
    """Run `on_commit` hooks where production would, though the test itself is rolled back.

    `django_capture_on_commit_callbacks` runs them only where a test's own `with` block ends. Here
    each service that a test or a page calls must have had its effects before the next begins.
    """
    leave, register = transaction.Atomic.__exit__, type(transaction.get_connection()).on_commit

    def run_due_hooks():
        blocks = connection.atomic_blocks
        if blocks and all(block._from_testcase for block in blocks):
            while connection.run_on_commit and not connection.needs_rollback:
                _savepoints, hook, _robust = connection.run_on_commit.pop(0)
                hook()

    def leave_and_run(self, *error):
        leave(self, *error)
        run_due_hooks()

    def register_and_run(self, func, robust=False):
        register(self, func, robust)
        run_due_hooks()

    monkeypatch.setattr(transaction.Atomic, "__exit__", leave_and_run)
    monkeypatch.setattr(type(transaction.get_connection()), "on_commit", register_and_run)
