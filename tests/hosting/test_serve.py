import json
import os
import signal
import socket
import sys

import httpx2
import psutil
import pytest

from tests.support.processes import Installation, is_alive, wait_for


@pytest.fixture(scope="module")
def probed(tmp_path_factory):
    """One installation for the module, since creating it is most of a test's time."""
    made = Installation(tmp_path_factory.mktemp("it's got spaces"))
    made.environment["DJANGO_SETTINGS_MODULE"] = "tests.hosting.probe.settings"
    made.environment["CALLQA_LOG_FORMAT"] = "json"
    made.first = made.current = made.serve()
    yield made
    made.close()


@pytest.fixture
def server(probed):
    if probed.current.poll() is not None:
        probed.current = probed.serve()
    return probed.current


def send(installation, task, *arguments, queue="live"):
    installation.sql(
        "INSERT INTO jobs_job (kind, args, queue, is_parallel, state, due_at, attempts, failures,"
        " problem, done, total, created_at)"
        " VALUES (%s, %s, %s, false, 'waiting', now(), 0, 0, '', 0, 0, now()) RETURNING id",
        f"tests.hosting.probe.tasks.{task}",
        json.dumps(arguments),
        queue,
    )


def noted(installation, name):
    return installation.sql("SELECT 1 FROM accounts_auditevent WHERE subject = %s", name)


def start_held(installation, name, queue):
    hold = installation.folder / f"{name}.hold"
    hold.touch()
    send(installation, "note", name, queue=queue)
    wait_for((installation.folder / f"{name}.started").exists)
    return hold


def test_the_first_start_prints_a_login_that_works(probed, server):
    with httpx2.Client(base_url=server.url, trust_env=False) as web:
        web.get("/admin/login/")
        form = {"username": "admin", "password": probed.first.password}
        web.post("/admin/login/", data=form | {"csrfmiddlewaretoken": web.cookies["csrftoken"]})
        assert web.get("/admin/").status_code == 200


def test_the_worker_yields_to_the_server_within_one_session(probed, server):
    assert os.getsid(server.worker.pid) == os.getsid(server.pid)
    assert os.getpgid(server.worker.pid) != os.getpgid(server.pid)
    assert server.worker.nice() > server.nice() or server.nice() == 19


def test_a_command_beside_the_server_leaves_the_database_running(probed, server):
    before = probed.postgres.pid
    probed.run("backup", "beside.zip")
    assert probed.postgres.pid == before


def test_busy_bulk_threads_do_not_delay_live_work(probed, server):
    holds = [start_held(probed, f"bulk-{number}", "bulk") for number in range(2)]
    send(probed, "note", "bulk-waiting", queue="bulk")
    send(probed, "note", "live")
    send(probed, "note", "judge", queue="judge")
    wait_for(lambda: noted(probed, "live") and noted(probed, "judge"))
    assert not noted(probed, "bulk-waiting")
    for hold in holds:
        hold.unlink()
    wait_for(lambda: noted(probed, "bulk-waiting"))


def test_a_failed_task_is_logged_without_what_its_error_quoted(probed, server):
    send(probed, "fail")
    wait_for(lambda: "ValueError" in server.output)
    [line] = [line for line in server.output.splitlines() if "ValueError" in line]
    assert "probe/tasks.py" in json.loads(line)["traceback"]
    assert "Dana Whitfield" not in server.output


def test_a_killed_worker_is_replaced_and_its_task_is_run_again(probed, server):
    hold = start_held(probed, "interrupted", "live")
    server.worker.kill()
    hold.unlink()
    wait_for(lambda: noted(probed, "interrupted"))


def test_health_waits_for_the_worker_that_replaces_a_killed_one(probed, server):
    def health():
        return httpx2.get(f"{server.url}/healthz", trust_env=False).json()["status"]

    server.worker.kill()
    wait_for(lambda: health() == "no_worker")
    wait_for(lambda: health() == "ok")


def test_commands_link_to_where_the_server_listens(probed, server):
    script = "from qa.addresses import site_address; print(site_address())"
    assert probed.run("shell", "--no-imports", "--command", script).stdout.strip() == server.url


def test_a_killed_database_is_restarted_and_work_goes_on(probed, server):
    before = probed.postgres.pid
    probed.kill_postgres()
    wait_for(lambda: probed.postgres.pid not in {None, before})
    wait_for(lambda: httpx2.get(f"{server.url}/healthz", trust_env=False).status_code == 200)
    send(probed, "note", "after the crash")
    wait_for(lambda: noted(probed, "after the crash"))


def test_kill_9_leaves_no_worker_and_the_next_start_finishes_its_work(probed, server):
    hold, worker = start_held(probed, "orphaned", "bulk"), server.worker
    server.kill()
    wait_for(lambda: not is_alive(worker))
    hold.unlink()

    probed.current = probed.serve(port=httpx2.URL(server.url).port)
    assert probed.current.password is None
    wait_for(lambda: noted(probed, "orphaned"))


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM], ids=["ctrl-c", "sigterm"])
def test_stopping_the_server_stops_everything(probed, server, stop):
    others = [server.worker, psutil.Process(probed.postgres.pid)]
    server.send_signal(stop)
    assert server.wait(30) == 0
    wait_for(lambda: not any(map(is_alive, others)))
    assert server.output.endswith("Stopped.\n")


def test_a_worker_takes_tasks_from_redis(probed, monkeypatch):
    monkeypatch.setattr(probed, "environment", dict(probed.environment))
    probed.use_redis()
    first = probed.worker("--queue", "judge")
    send(probed, "note", "through redis", queue="judge")
    wait_for(lambda: noted(probed, "through redis"))

    hold = start_held(probed, "lost on redis", "judge")
    first.kill()
    hold.unlink()
    probed.worker("--queue", "judge")
    assert len(wait_for(lambda: noted(probed, "lost on redis"))) == 1


def test_a_busy_port_is_named_before_anything_starts(installation):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        result = installation.run("serve", "--port", port, status=2)
    assert f"Port {port} is in use" in result.stderr
    assert not installation.postgres.cluster.exists()


def test_a_server_beyond_the_usual_loopback_address_answers_only_to_its_own_names(probed):
    if sys.platform != "linux":
        pytest.skip("need a second loopback address")
    server = probed.serve("--host", "127.0.0.2")

    def answer(**headers):
        return httpx2.get(f"{server.url}/login/", headers=headers, trust_env=False).status_code

    assert answer() == answer(Host=socket.gethostname()) == 200
    assert answer(Host="other.invalid") == 400
