from importlib import import_module

from django.apps import AppConfig


class HostingConfig(AppConfig):
    name = "qa.hosting"

    def ready(self) -> None:
        # Here and not in `qa/__init__.py`, so that commands without a database skip Celery.
        import_module("qa.celery")
