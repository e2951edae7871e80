"""The WSGI application, for `callqa serve` or any other WSGI server."""

import os

from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "qa.settings")

application = get_wsgi_application()
