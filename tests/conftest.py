import uuid

import hypothesis
import pytest

# Other plugins import these before their own turn comes.
pytest.register_assert_rewrite(
    "tests.support.jobs",
    "tests.support.messages_server",
    "tests.support.programs",
    "tests.support.vendor_server",
)

pytest_plugins = [
    "tests.support.alerts",
    "tests.support.browser",
    "tests.support.calls",
    "tests.support.chat_server",
    "tests.support.database",
    "tests.support.github_server",
    "tests.support.identity_provider",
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
    # Numbering a folder would list all earlier ones, for each of thousands of tests.
    settings.MEDIA_ROOT = tmp_path_factory.mktemp(f"media-{uuid.uuid4().hex}", numbered=False)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    """Long files go first, so that both processes finish together.

    Those with real processes lead: they often wait, and CI's other checks use that time.
    """
    if not hasattr(config, "workerinput"):
        return
    with_browser = {item.path for item in items if "browser" in item.fixturenames}
    with_processes = {
        item.path
        for item in items
        if "installation" in item.fixturenames or hasattr(item.module, "Installation")
    }
    with_database = {item.path for item in items if "db" in item.fixturenames}
    groups = (with_processes, with_browser, with_database)
    items.sort(key=lambda item: [item.path not in group for group in groups])
