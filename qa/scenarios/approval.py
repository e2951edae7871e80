"""A person's word that a scenario made from a call may leave the server."""

from django.utils import timezone

from qa.accounts.models import User
from qa.scenarios.models import Scenario


def approve_text(scenario: Scenario, user: User | None) -> None:
    scenario.versions.filter(number=scenario.version, approved_at=None).update(
        approved_by=user, approved_at=timezone.now()
    )
    scenario.awaits_approval = False
    scenario.save(update_fields=["awaits_approval"])
