from datetime import timedelta

from django.contrib.sessions.backends.db import SessionStore
from django.utils import timezone

from qa.jobs.kinds import Attempt, job
from qa.jobs.models import Job, Queue

STOPPED_KEPT_FOR = timedelta(days=30)


@job("Forget old sessions and jobs", Queue.BULK, every=timedelta(days=1), offset=timedelta(hours=3))
def forget_old_rows(attempt: Attempt) -> None:
    SessionStore.clear_expired()
    Job.objects.filter(due_at=None, created_at__lt=timezone.now() - STOPPED_KEPT_FOR).delete()
