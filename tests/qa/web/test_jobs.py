import json

from django.core.files.uploadedfile import SimpleUploadedFile

from qa.calls.models import Call
from qa.hosting.schedule import PERIODIC, start_periodic_jobs
from qa.ingest.uploads import accept_uploads
from qa.jobs.models import Job
from tests.support.calls import booking
from tests.support.jobs import no_worker, run_later

PAGE = "/settings/jobs/"


def test_an_admin_cancels_an_import_and_retries_it(agent, admin, client):
    file = SimpleUploadedFile("a.json", json.dumps(booking().to_json()).encode())
    with no_worker():
        (upload,) = accept_uploads(agent=agent, user=admin, files=[file])
    address = f"{PAGE}{upload.job.pk}/"
    client.force_login(admin)
    assert "Import a file" in client.get(PAGE).text

    assert f"{admin} stopped it." in client.post(address, {"cancel": ""}, follow=True).text
    assert agent.uploads.get().status == "failed"

    client.post(address, {"retry": ""})
    assert (agent.uploads.get().status, Call.objects.count()) == ("done", 1)
    assert "That work has finished" in client.post(address, {"retry": ""}, follow=True).text


def test_periodic_work_runs_keeps_one_row_each_and_is_not_listed(agent, admin, client):
    for _ in range(2):
        start_periodic_jobs()
    run_later()
    assert sorted(Job.objects.values_list("kind", "problem")) == sorted(
        (kind.name, "") for kind in PERIODIC
    )
    client.force_login(admin)
    assert "Nothing is running or waiting" in client.get(PAGE).text
