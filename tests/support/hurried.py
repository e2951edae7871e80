"""Settings for real processes under a fault test: the same recovery, with less waiting for it."""

from datetime import timedelta

from django.apps import AppConfig

from qa.settings import *  # noqa: F403

INSTALLED_APPS += ["tests.support.hurried.Hurried"]  # noqa: F405


class Hurried(AppConfig):
    name = "tests.support"

    def ready(self):
        from qa.calls import scoring
        from qa.hosting.schedule import SCHEDULE
        from qa.ingest import delivery_reader

        delivery_reader.LEASE = scoring.LOCAL_LEASE = timedelta(seconds=10)
        for name in ("sweep deliveries", "sweep unscored calls"):
            SCHEDULE[name]["schedule"] = 2
