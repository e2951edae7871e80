from django.conf import settings
from django.http import HttpRequest

from qa.demo.loading import is_loading


def site(request: HttpRequest) -> dict[str, object]:
    return {"is_demo": settings.CALLQA_DEMO, "demo_is_loading": is_loading}
