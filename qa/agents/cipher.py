"""Encryption at rest, under CALLQA_SECRET_KEY."""

from base64 import urlsafe_b64encode
from functools import lru_cache

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings
from django.utils.crypto import salted_hmac


def encrypt(value: str) -> str:
    return _cipher(str(settings.SECRET_KEY)).encrypt(value.encode()).decode()


def decrypt(text: str) -> str:
    """Empty if it was saved under another CALLQA_SECRET_KEY."""
    try:
        return _cipher(str(settings.SECRET_KEY)).decrypt(text).decode()
    except InvalidToken:
        return ""


@lru_cache(maxsize=1)
def _cipher(secret_key: str) -> Fernet:
    key = salted_hmac("qa.agents.secrets", "", secret_key, algorithm="sha256")
    return Fernet(urlsafe_b64encode(key.digest()))
