"""The WSGI application, for `callqa serve` or any other WSGI server."""

import os

from django.conf import settings
from django.core.wsgi import get_wsgi_application

from qa.content_length import with_content_length

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "qa.settings")

application = with_content_length(get_wsgi_application(), limit=settings.CALLQA_MAX_REQUEST_BYTES)
