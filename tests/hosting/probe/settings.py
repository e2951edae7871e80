from tests.support.hurried import *  # noqa: F403

INSTALLED_APPS += ["tests.hosting.probe"]  # noqa: F405
