from celery import shared_task
from django.utils import timezone

from qa.alerts import sweep as alerts


@shared_task
def sweep_alerts() -> None:
    alerts.sweep(timezone.now())


@shared_task
def forget_old_alerts() -> None:
    alerts.forget_old_alerts(timezone.now())
