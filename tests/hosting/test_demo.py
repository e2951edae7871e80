import json


def test_the_demo_keeps_to_its_own_folder_and_away_from_real_servers(installation):
    nowhere = installation.folder / "no-such-socket"
    installation.environment["DATABASE_URL"] = f"postgresql:///callqa?host={nowhere}"
    server = installation.serve("--demo")
    assert server.password

    installation.environment["CALLQA_DEMO"] = "1"
    first_call = installation.run("export_calls").stdout.splitlines()[0]
    assert json.loads(first_call)["turns"]
    assert [path.name for path in installation.data_dir.iterdir()] == ["demo"]
