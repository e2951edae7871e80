from typing import Any

from django.apps import AppConfig
from django.db.models.signals import post_migrate


class AgentsConfig(AppConfig):
    name = "qa.agents"

    def ready(self) -> None:
        post_migrate.connect(_create_default_agent, sender=self)


def _create_default_agent(**kwargs: Any) -> None:
    from qa.agents.services import ensure_default_agent

    ensure_default_agent()
