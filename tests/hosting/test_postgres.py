import os

from qa.hosting.postgres import EmbeddedPostgres


def test_the_last_user_stops_a_server_kept_in_an_awkward_private_folder(tmp_path):
    home = tmp_path / "home"
    home.mkdir(mode=0o700)
    server = EmbeddedPostgres(home / "Application Support, é" / ("long" * 30), durable=False)
    with server.running():
        with server.running():
            first = server.pid
        assert server.pid == first is not None
    assert server.pid is None
    assert home.stat().st_mode & 0o777 == 0o700

    # After a reboot, the id left by a crash can belong to any process.
    (server.cluster / "postmaster.pid").write_text(f"{os.getpid()}\n")
    with server.running():
        assert server.pid not in {None, os.getpid()}
