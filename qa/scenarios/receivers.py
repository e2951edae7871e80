from typing import Any

from django.db.models import F
from django.db.models.signals import post_delete
from django.dispatch import receiver

from qa.scenarios.models import Promotion, Scenario, ScenarioVersion


@receiver(post_delete, sender=Promotion)
def _forget_unapproved_text(instance: Promotion, origin: object, **kwargs: Any) -> None:
    """Erasing a call leaves only the text that a person last cleared of its details."""
    if isinstance(origin, Scenario):
        return
    Scenario.objects.filter(pk=instance.scenario_id, awaits_approval=True).delete()
    versions = ScenarioVersion.objects.filter(scenario=instance.scenario_id)
    versions.exclude(number=F("scenario__version")).delete()
    for scenario in Scenario.objects.filter(pk=instance.scenario_id):
        current = {scenario.fingerprint, *scenario.varied_fingerprints}
        scenario.runs.exclude(fingerprint__in=current).delete()
