from django.apps import AppConfig
from django.db.models.signals import post_migrate


class GoldConfig(AppConfig):
    name = "qa.gold"
    verbose_name = "Calibration"

    def ready(self) -> None:
        from qa.gold import receivers  # noqa: F401
        from qa.gold.upgrade import finish_upgrade

        post_migrate.connect(finish_upgrade, sender=self)
