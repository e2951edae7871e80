"""django-oauth-toolkit as an OpenID Connect provider, keeping its data in the given folder.

It prints its port. Anyone may log in as any subject that the test has put at /users/.
"""

import json
import sys
from pathlib import Path
from socketserver import ThreadingMixIn
from wsgiref.simple_server import WSGIServer, make_server

import django
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from django.conf import settings
from django.http import HttpResponse, HttpResponseRedirect

urlpatterns, claims = [], {}


def put_user(request, subject):
    claims[subject] = json.loads(request.body)
    return HttpResponse()


def put_client(request):
    from oauth2_provider.models import Application

    Application.objects.all().delete()
    Application.objects.create(
        client_id="callqa",
        client_secret="secret",
        hash_client_secret=False,
        client_type="confidential",
        authorization_grant_type="authorization-code",
        algorithm="RS256",
        skip_authorization=True,
        redirect_uris=request.body.decode(),
    )
    return HttpResponse()


def log_in(request):
    from django.contrib import auth

    if request.method == "GET":
        return HttpResponse('<form method="post"><input name="sub" aria-label="Subject"></form>')
    user, _ = auth.get_user_model().objects.get_or_create(username=request.POST["sub"])
    auth.login(request, user)
    return HttpResponseRedirect(request.GET["next"])


def main(folder):
    key = rsa.generate_private_key(65537, 2048).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    apps = ("auth", "contenttypes")
    settings.configure(
        SECRET_KEY="for tests",
        ALLOWED_HOSTS=["127.0.0.1"],
        ROOT_URLCONF=__name__,
        LOGIN_URL="/login/",
        INSTALLED_APPS=[*(f"django.contrib.{app}" for app in apps), "oauth2_provider"],
        MIGRATION_MODULES=dict.fromkeys([*apps, "oauth2_provider"]),
        DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": folder / "db"}},
        SESSION_ENGINE="django.contrib.sessions.backends.signed_cookies",
        MIDDLEWARE=[
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.contrib.auth.middleware.AuthenticationMiddleware",
        ],
        OAUTH2_PROVIDER={
            "OIDC_ENABLED": True,
            "OIDC_RSA_PRIVATE_KEY": key.decode(),
            "PKCE_REQUIRED": True,
            "SCOPES": {"openid": "Who you are", "email": "Your address"},
        },
    )
    django.setup()
    from django.core.management import call_command
    from django.core.wsgi import get_wsgi_application
    from django.urls import include, path
    from oauth2_provider.oauth2_validators import OAuth2Validator

    def claims_of(self, request):
        return claims[request.user.username] | {"sub": request.user.username}

    def user_info_of(self, request):
        own = claims_of(self, request)
        return own | own.get("only_in_user_info", {})

    OAuth2Validator.get_additional_claims = claims_of
    OAuth2Validator.get_userinfo_claims = user_info_of
    urlpatterns.extend(
        [
            path("users/<subject>", put_user),
            path("client", put_client),
            path("login/", log_in),
            path("", include("oauth2_provider.urls")),
        ]
    )
    call_command("migrate", run_syncdb=True, verbosity=0)
    server = make_server("127.0.0.1", 0, get_wsgi_application(), Server)
    print(server.server_port, flush=True)
    server.serve_forever()


class Server(ThreadingMixIn, WSGIServer):
    """A browser holds idle connections open."""

    daemon_threads = True


if __name__ == "__main__":
    main(Path(sys.argv[1]))
