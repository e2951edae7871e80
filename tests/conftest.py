import hypothesis
import pytest

# Other plugins import these before their own turn comes.
pytest.register_assert_rewrite(
    "tests.support.messages_server", "tests.support.programs", "tests.support.vendor_server"
)

pytest_plugins = [
    "tests.support.alerts",
    "tests.support.browser",
    "tests.support.calls",
    "tests.support.chat_server",
    "tests.support.database",
    "tests.support.github_server",
    "tests.support.jobs",
    "tests.support.messages_server",
    "tests.support.programs",
    "tests.support.processes",
    "tests.support.transcription_server",
    "tests.support.users",
    "tests.support.vendor_server",
]

hypothesis.settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=[hypothesis.HealthCheck.too_slow],
)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _own_media_folder(settings, tmp_path_factory):
    settings.MEDIA_ROOT = tmp_path_factory.mktemp("media")
