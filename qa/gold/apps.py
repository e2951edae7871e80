from django.apps import AppConfig


class GoldConfig(AppConfig):
    name = "qa.gold"
    verbose_name = "Calibration"

    def ready(self) -> None:
        from qa.gold import receivers  # noqa: F401
