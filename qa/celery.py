"""The Celery app. Tasks live in each app's `tasks.py`."""

from celery import Celery
from django.apps import apps

from qa.hosting.broker import broker_configuration
from qa.hosting.queues import ROUTES


def create_app() -> Celery:
    # No fix-ups: Django's one reconnects to the database for every task. `qa.hosting.worker`
    # keeps connections as web requests do.
    celery = Celery(
        "callqa", fixups=[], set_as_current=False, task_cls="celery.contrib.django.task:DjangoTask"
    )
    celery.add_defaults(broker_configuration)
    celery.conf.update(
        broker_connection_max_retries=None,
        task_acks_late=True,
        task_default_queue="live",
        task_ignore_result=True,
        task_reject_on_worker_lost=True,
        task_routes=ROUTES,
        worker_enable_remote_control=False,
    )
    celery.autodiscover_tasks(lambda: [config.name for config in apps.get_app_configs()])
    return celery


app = create_app()
app.set_default()
