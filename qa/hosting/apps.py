import gc
from importlib import import_module

from django.apps import AppConfig


class HostingConfig(AppConfig):
    name = "qa.hosting"

    def ready(self) -> None:
        # Here and not in `qa/__init__.py`, so that commands without a database skip Celery.
        import_module("qa.celery")
        # A batch of calls is many thousands of short-lived objects. At the default of 700, the
        # collector would walk all of Django's own several times for each batch.
        gc.set_threshold(50_000)
