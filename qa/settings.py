"""Django's settings, from the environment. A `#:` comment describes a variable for the docs."""

from datetime import timedelta
from pathlib import Path
from urllib.parse import urlsplit

from django.utils.functional import SimpleLazyObject

from qa.hosting import environment as env
from qa.hosting.postgres import EmbeddedPostgres

_PACKAGE = Path(__file__).resolve().parent
CALLQA_ASSETS = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").exists() else _PACKAGE.parent

# callqa

#: CALLQA_DEMO: `1` points a command at the demo's data.
CALLQA_DEMO = env.flag("CALLQA_DEMO")
#: CALLQA_DATA_DIR: The data folder. By default `~/.local/share/callqa`, or on macOS
#  `~/Library/Application Support/callqa`.
CALLQA_DATA_DIR = env.data_dir(demo=CALLQA_DEMO)
#: CALLQA_PUBLIC_URL: The address that people and webhooks use, such as `https://qa.example.com`.
#  Without it, links use the address of the request, or the one that `serve` last printed.
CALLQA_PUBLIC_URL = env.public_url()
#: CALLQA_GITHUB_URL: For GitHub Enterprise Server, `https://HOST/api/v3`.
CALLQA_GITHUB_URL = env.text("CALLQA_GITHUB_URL", "https://api.github.com")
#: CALLQA_ELEVENLABS_URL, CALLQA_TWILIO_URL: A regional API host. Audio is fetched from no other.
CALLQA_ELEVENLABS_URL = env.text("CALLQA_ELEVENLABS_URL", "https://api.elevenlabs.io")
CALLQA_TWILIO_URL = env.text("CALLQA_TWILIO_URL", "https://api.twilio.com")
#: CALLQA_ELEVENLABS_TOLERANCE_S: How far a signature's time may be from ours. By default 1800.
CALLQA_ELEVENLABS_TOLERANCE_S = env.seconds("CALLQA_ELEVENLABS_TOLERANCE_S", 1800)
CALLQA_WAKE_INTERVAL_S = 0.25  # Webhooks that arrive this close together share one job.

# Application

#: CALLQA_DEBUG: `1` shows Django's error pages and whole error messages. Not for real calls.
DEBUG = env.flag("CALLQA_DEBUG")
ROOT_URLCONF = "qa.urls"
WSGI_APPLICATION = "qa.wsgi.application"
TIME_ZONE = "UTC"
USE_I18N = False

INSTALLED_APPS = [
    "qa",
    "qa.hosting",
    "qa.accounts",
    "qa.jobs",
    "qa.agents",
    "qa.calls",
    "qa.reviews",
    "qa.gold",
    "qa.scenarios",
    "qa.releases",
    "qa.meaning",
    "qa.insights",
    "qa.worklists",
    "qa.alerts",
    "qa.deployments",
    "qa.fixes",
    "qa.ingest",
    "qa.privacy",
    "qa.web",
    "django.contrib.admin.apps.SimpleAdminConfig",  # qa.urls finds its pages; commands need none.
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "qa.hosting.middleware.content_security_policy",
    "qa.hosting.middleware.compress_static_files",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "qa.web.middleware.FenceMiddleware",
    "qa.web.middleware.RefusalMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "axes.middleware.AxesMiddleware",
]

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [CALLQA_ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "qa.web.context.site",
            ],
            "builtins": ["qa.web.templatetags.components"],
        },
    },
]
FORM_RENDERER = "qa.web.forms.FormRenderer"

# Database and queue. The demo's invented calls never go to the user's own servers.

#: DATABASE_URL: `postgresql://user:password@host:5432/callqa?sslmode=require`, in place of the
#  embedded database. Version 14 or newer, for callqa alone. It needs no extension or superuser.
_external_database = None if CALLQA_DEMO else env.external_database()
CALLQA_EMBEDDED_DATABASE = _external_database is None
#: CELERY_BROKER_URL: In place of a queue in the database, `redis://host:6379/0` or `rediss://…`.
CALLQA_BROKER_URL = "" if CALLQA_DEMO else env.broker_url()
DATABASES = {
    "default": {
        **(_external_database or EmbeddedPostgres(CALLQA_DATA_DIR).django_settings),
        "CONN_MAX_AGE": 600,
        "CONN_HEALTH_CHECKS": True,
    }
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# Files

STATIC_URL = "/static/"
STATICFILES_DIRS = [CALLQA_ASSETS / "static"]
WHITENOISE_USE_FINDERS = True
MEDIA_ROOT = CALLQA_DATA_DIR / "media"
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700
DATA_UPLOAD_MAX_MEMORY_SIZE = 20 * 2**20
DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000  # A price list is a form with eight fields a price.
# Room for 200 MB of audio as base64. A view that takes so much streams it with `request.read`.
CALLQA_MAX_REQUEST_BYTES = 280 * 2**20

# Accounts

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.UserAttributeSimilarityValidator"},
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.NumericPasswordValidator"},
]
#: CALLQA_OIDC_ISSUER: Turns on single sign-on. Such as `https://accounts.google.com`.
#: CALLQA_OIDC_CLIENT_ID, CALLQA_OIDC_CLIENT_SECRET: From that provider.
#: CALLQA_OIDC_NAME: Ends the button's “Log in with …”.
CALLQA_OIDC = {} if CALLQA_DEMO else env.oidc()
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "/"
LOGOUT_REDIRECT_URL = "login"

# Counted by name and address together, so that a stranger cannot lock a reviewer out.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_ON_SUCCESS = True
AXES_DISABLE_ACCESS_LOG = True
AXES_LOCKOUT_CALLABLE = "qa.accounts.views.locked_out"

# REST API

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["qa.api.access.TokenAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["qa.api.access.HasRole"],
    "DEFAULT_PARSER_CLASSES": ["qa.api.parsers.JsonParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_FILTER_BACKENDS": ["qa.api.strict_filters.StrictFilters"],
    "DEFAULT_PAGINATION_CLASS": "qa.api.paging.CursorPaging",
    "DEFAULT_SCHEMA_CLASS": "qa.api.schema.Schema",
    "DEFAULT_METADATA_CLASS": None,
    "EXCEPTION_HANDLER": "qa.api.errors.error_response",
    "COERCE_DECIMAL_TO_STRING": False,
    "URL_FORMAT_OVERRIDE": None,
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "callqa API",
    "DESCRIPTION": "Send `Authorization: Token …`, with a token from your account page.",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "COMPONENT_SPLIT_REQUEST": True,
    # Choices stay where they are used: as named components, every "status" would collide.
    "POSTPROCESSING_HOOKS": [],
}

# Security

# Lazy, so that a command which signs nothing never creates the data folder.
#: CALLQA_SECRET_KEY: Signs sessions and links, and encrypts secrets. By default it is made in the
#  data folder.
SECRET_KEY = env.text("CALLQA_SECRET_KEY") or SimpleLazyObject(
    lambda: env.stored_secret_key(CALLQA_DATA_DIR)
)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
#: CALLQA_ALLOWED_HOSTS: Names besides the public host and loopback, separated by commas. With
#  neither setting, `serve --host` also accepts the machine's own name and addresses.
ALLOWED_HOSTS += env.text("CALLQA_ALLOWED_HOSTS").replace(",", " ").split()
if CALLQA_PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(CALLQA_PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [CALLQA_PUBLIC_URL]
#: CALLQA_TRUSTED_PROXY: The address whose `X-Forwarded-For` is believed, or `*`. By default
#  `127.0.0.1`.
CALLQA_TRUSTED_PROXY = env.text("CALLQA_TRUSTED_PROXY", "127.0.0.1")
# A vendor does not follow a redirect, and its signature does not rest on the last hop.
SECURE_REDIRECT_EXEMPT = [r"^healthz$", r"^metrics$", r"^webhooks/"]
if CALLQA_PUBLIC_URL.startswith("https://"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_HOST = urlsplit(CALLQA_PUBLIC_URL).netloc
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # HSTS for subdomains, and preloading, are for the domain's owner to decide.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

# Cookies ignore ports: with one name, the demo would sign its user out of the real thing.
SESSION_COOKIE_NAME = "callqa_demo_session" if CALLQA_DEMO else "callqa_session"

# Email

#: CALLQA_EMAIL_URL: `smtp+tls://user:password@host:587`, or `smtp+ssl://` or `smtp://`.
_email = env.email() or {}
CALLQA_EMAIL_ENABLED = bool(_email)
EMAIL_HOST = _email.get("EMAIL_HOST") or "localhost"
EMAIL_USE_TLS = _email.get("EMAIL_USE_TLS", False)
EMAIL_USE_SSL = _email.get("EMAIL_USE_SSL", False)
EMAIL_PORT = _email.get("EMAIL_PORT") or (465 if EMAIL_USE_SSL else 587 if EMAIL_USE_TLS else 25)
EMAIL_HOST_USER = _email.get("EMAIL_HOST_USER") or ""
EMAIL_HOST_PASSWORD = _email.get("EMAIL_HOST_PASSWORD") or ""
EMAIL_TIMEOUT = 20
#: CALLQA_EMAIL_FROM: The sender. By default `callqa@` and the public host.
DEFAULT_FROM_EMAIL = env.text(
    "CALLQA_EMAIL_FROM", f"callqa@{urlsplit(CALLQA_PUBLIC_URL).hostname or 'localhost'}"
)

# Logs

#: CALLQA_LOG_FORMAT: `text`, the default, or `json` for one object a line.
#: CALLQA_LOG_LEVEL: `warning`, the default, `info` or `error`, for callqa's own messages.
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "private": {
            "()": "qa.hosting.logs.PrivateFormatter",
            "as_json": env.choice("CALLQA_LOG_FORMAT", "text", "json") == "json",
            "reveal": DEBUG,
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "private"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    # Only our own loggers follow the setting: libraries' debug logs quote what they send.
    "loggers": {
        "qa": {"level": env.choice("CALLQA_LOG_LEVEL", "warning", "info", "error").upper()},
        "django": {"level": "WARNING"},
        "waitress.queue": {"level": "ERROR"},
    },
}
