from django.conf import settings
from django.http import HttpRequest

from qa.demo.loader import demo_state


def site(request: HttpRequest) -> dict[str, object]:
    return {
        "is_demo": settings.CALLQA_DEMO,
        "demo_state": demo_state,
        "oidc_name": settings.CALLQA_OIDC and settings.CALLQA_OIDC["name"],
    }
