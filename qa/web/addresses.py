from django.conf import settings
from django.http import HttpRequest


def public_url(request: HttpRequest, path: str) -> str:
    """An address as the outside knows it. Behind a proxy, the request itself cannot say."""
    return f"{settings.CALLQA_PUBLIC_URL or f'{request.scheme}://{request.get_host()}'}{path}"
