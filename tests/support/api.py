"""The API, as a program with a real token meets it."""

from rest_framework.test import APIClient

from qa.accounts.tokens import create_token


def api_client(user):
    client = APIClient()
    secret = create_token(user=user, name="test", by=None)
    client.credentials(HTTP_AUTHORIZATION=f"Token {secret}")
    return client


def results(client, path, **parameters):
    response = client.get(f"/api/v1/{path}", parameters)
    assert response.status_code == 200, response.text
    return response.json()["results"]
