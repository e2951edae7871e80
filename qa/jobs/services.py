"""What an admin can do about a job."""

from django.db import IntegrityError, transaction
from django.utils import timezone

from qa.accounts.models import Role, User
from qa.accounts.services import record_event, require_role
from qa.jobs.kinds import kind_of
from qa.jobs.models import Job
from qa.jobs.runner import stop
from scoring.errors import InputError


@transaction.atomic
def cancel_job(*, job: Job, user: User) -> None:
    """One that is running stops when it next reports progress."""
    require_role(user, Role.ADMIN)
    if not kind_of(job).can_cancel:
        raise InputError("This work cannot be cancelled.")
    job.twins().delete()
    mine = Job.objects.filter(pk=job.pk).under_way()
    stop(mine, job, Job.State.CANCELLED, f"{user} stopped it.")
    record_event(user=user, action="job.cancelled", subject=kind_of(job).title, args=job.args)


@transaction.atomic
def retry_job(*, job: Job, user: User) -> None:
    """Begin again one that has stopped, or end the wait of one that will be tried later."""
    require_role(user, Role.ADMIN)
    kind, idle = kind_of(job), Job.objects.exclude(state=Job.State.RUNNING)
    if not (found := idle.select_for_update().filter(pk=job.pk).first()):
        raise InputError("This work has begun again already.")
    if found.due_at is None:
        found.state, found.failures, found.problem = Job.State.WAITING, 0, ""
        try:
            if kind.on_retry:
                kind.on_retry(*job.args)
        except IntegrityError:
            raise InputError("The same work has been asked for again, and is under way.") from None
    found.due_at = timezone.now()
    found.save()
    record_event(user=user, action="job.retried", subject=kind.title, args=job.args)
