"""The Celery app. Its one task is `qa.hosting.dispatcher.work`."""

from celery import Celery

from qa.hosting.broker import broker_configuration


def create_app() -> Celery:
    # No fix-ups: Django's one reconnects to the database for every task.
    celery = Celery("callqa", fixups=[], set_as_current=False)
    celery.add_defaults(broker_configuration)
    celery.conf.update(
        broker_connection_max_retries=None,
        task_acks_late=True,
        task_default_queue="live",
        task_ignore_result=True,
        worker_enable_remote_control=False,
    )
    return celery


app = create_app()
app.set_default()
