"""Settings for real processes under a fault test: the same recovery, with less waiting for it."""

from datetime import timedelta

from django.apps import AppConfig

from qa.settings import *  # noqa: F403

INSTALLED_APPS += ["tests.support.hurried.Hurried"]  # noqa: F405


class Hurried(AppConfig):
    name = "tests.support"

    def ready(self):
        from qa.jobs import leases

        leases.LEASE = timedelta(seconds=6)
