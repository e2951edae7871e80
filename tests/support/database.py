"""A real PostgreSQL for this test process."""

import os
from functools import cache, partial

import pytest
from django.apps import apps
from django.conf import settings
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


@pytest.fixture
def committing(django_capture_on_commit_callbacks):
    """A block at whose end `on_commit` hooks run, though the test itself is rolled back."""
    return partial(django_capture_on_commit_callbacks, execute=True)
