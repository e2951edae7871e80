import subprocess
import sys

import pytest
from django.core.management import get_commands, load_command_class

OURS = sorted(name for name, app in get_commands().items() if app == "qa")

HEAVY = {"anthropic", "av", "ctranslate2", "numpy", "openai", "openpyxl", "scipy", "sklearn"}


@pytest.mark.parametrize("name", OURS)
def test_every_command_shows_an_example(name):
    text = load_command_class("qa", name).create_parser("callqa", name).format_help()
    assert f"callqa {name}" in text.partition("example:")[2]


def test_a_mistyped_command_gets_a_suggestion_and_creates_nothing(installation):
    assert "Did you mean backup?" in installation.run("bakup", status=2).stderr
    assert not installation.data_dir.exists()


def test_a_bad_setting_is_named_without_its_password(installation):
    installation.environment["DATABASE_URL"] = "mysql://lead:hunter2@127.0.0.1/callqa"
    message = installation.run("worker", status=2).stderr
    assert message.startswith("callqa: DATABASE_URL must look like")
    assert "hunter2" not in message


def test_the_deployment_checks_pass_behind_tls(installation):
    installation.environment["CALLQA_PUBLIC_URL"] = "https://qa.example.com/"
    installation.run("check", "--deploy", "--fail-level", "WARNING")


def test_the_demo_keeps_to_its_own_folder_and_away_from_real_servers(installation):
    installation.environment |= {
        "CALLQA_DEMO": "1",
        "CELERY_BROKER_URL": "redis://real.invalid/0",
        "DATABASE_URL": "postgresql://real.invalid/callqa",
    }
    shown = installation.run("diffsettings").stdout
    assert repr(installation.data_dir / "demo" / "media") in shown
    assert "real.invalid" not in shown


def test_starting_the_server_imports_no_library_for_models_or_sound(installation):
    start = "import sys, qa.wsgi, qa.hosting.server, qa.urls; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", start], env=installation.environment)
    assert HEAVY & set(loaded.decode().split()) == set()
