"""The Celery app. Tasks live in each app's `tasks.py`, and choose one of three queues.

live   short work on calls as they arrive; the default
judge  judging live calls, which mostly waits on the model
bulk   imports, backfills, rescoring and gate runs
"""

import os

from celery import Celery

from qa.hosting.broker import broker_configuration
from qa.hosting.schedule import SCHEDULE

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "qa.settings")

app = Celery("callqa")
app.set_default()
app.add_defaults(broker_configuration)
app.conf.update(
    beat_schedule=SCHEDULE,
    broker_connection_max_retries=None,
    task_acks_late=True,
    task_default_queue="live",
    task_ignore_result=True,
    task_reject_on_worker_lost=True,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
)
app.autodiscover_tasks()
