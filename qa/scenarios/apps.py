from django.apps import AppConfig


class ScenariosConfig(AppConfig):
    name = "qa.scenarios"

    def ready(self) -> None:
        from qa.scenarios import receivers  # noqa: F401
