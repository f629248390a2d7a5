"""Every setting comes from the environment; docs/configuration.md lists them."""

import os
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured

from collector.core import home

env = environ.Env()

# OpenMP's idle threads spin for long by default, which slows training tenfold when another process wants a core.
os.environ.setdefault("GOMP_SPINCOUNT", "10000")

HOME = Path(env.str("DIPTYCH_HOME", default="") or "~/.diptych").expanduser().resolve()
home.prepare(HOME)

DEBUG = False
SECRET_KEY = env.str("DIPTYCH_SECRET_KEY", default="") or home.secret_key(HOME)
REDIS_URL = env.str("REDIS_URL", default="")
DEFAULT_CLIP = ("ViT-B-32-quickgelu", "openai")
CLIP_MODEL = env.str("DIPTYCH_CLIP_MODEL", default=DEFAULT_CLIP[0])
CLIP_WEIGHTS = env.str("DIPTYCH_CLIP_WEIGHTS", default=DEFAULT_CLIP[1])
DEVICE = env.str("DIPTYCH_DEVICE", default="").lower() or "auto"
CLIP_INT8 = env.bool("DIPTYCH_CLIP_INT8", default=True)
PROLIFIC_TOKEN = env.str("DIPTYCH_PROLIFIC_TOKEN", default="")
PROLIFIC_URL = env.str("DIPTYCH_PROLIFIC_URL", default="https://api.prolific.com").rstrip("/")

PUBLIC_URL = env.str("DIPTYCH_PUBLIC_URL", default="").rstrip("/")
OWN_HOSTS = ("localhost", "127.0.0.1", "[::1]")
ALLOWED_HOSTS = list(OWN_HOSTS)
if PUBLIC_URL:
    _public = urlsplit(PUBLIC_URL)
    if _public.scheme not in ("http", "https") or not _public.hostname or _public.path:
        raise ImproperlyConfigured("DIPTYCH_PUBLIC_URL must look like https://study.example.org, with no path.")
    ALLOWED_HOSTS.append(_public.hostname)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
# Without a public URL there is no HTTPS either, and a password must not cross the network in the clear.
SIGN_IN_FROM_ANYWHERE = bool(PUBLIC_URL)

HTTPS = PUBLIC_URL.startswith("https://")
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = HTTPS
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = HTTPS
SECURE_REDIRECT_EXEMPT = [r"^(healthz|readyz)$"]
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if HTTPS else 0
PROXIES = env.int("DIPTYCH_PROXIES", default=int(HTTPS))
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if HTTPS else None

if env.str("DATABASE_URL", default=""):
    _database = env.db("DATABASE_URL")
    if _database.get("ENGINE") != "django.db.backends.postgresql":
        raise ImproperlyConfigured("DATABASE_URL must start with postgres://. Unset it to use SQLite.")
else:
    _database = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": HOME / "diptych.sqlite3",
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
            # FULL makes an acknowledged answer survive a power cut. On macOS, so does only fullfsync.
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON; "
            "PRAGMA fullfsync=ON; PRAGMA cache_size=-32000",
        },
    }
DATABASES = {"default": _database | {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.AutoField"

STORAGES = {
    "default": {
        "BACKEND": "django.core.files.storage.FileSystemStorage",
        "OPTIONS": {"location": HOME / "files", "allow_overwrite": True},
    },
    "staticfiles": {"BACKEND": "annotation_ui.assets.AssetStorage"},
}
if _bucket := env.str("DIPTYCH_S3_BUCKET", default=""):
    if not find_spec("storages"):
        raise ImproperlyConfigured("DIPTYCH_S3_BUCKET needs the s3 extra: pip install '.[s3]' in Diptych's source.")
    STORAGES["default"] = {
        "BACKEND": "collector.core.s3.BucketStorage",
        "OPTIONS": {"bucket_name": _bucket, "endpoint_url": env.str("DIPTYCH_S3_ENDPOINT", default="") or None},
    }
STATIC_URL = "/static/"
# Swagger UI and the uploader, without making their packages apps that every command would wait to import.
STATICFILES_DIRS = [
    Path(getattr(find_spec(name), "origin", "")).parent / "static" for name in ("ninja", "django_file_form")
]
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 30 * 24 * 3600

INSTALLED_APPS = [
    "annotation_ui",
    "collector",
    "unfold.apps.BasicAppConfig",
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
]
MIDDLEWARE = [
    "annotation_ui.middleware.LogRequests",
    "django.middleware.security.SecurityMiddleware",
    "annotation_ui.middleware.CompressText",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "annotation_ui.middleware.ConsoleOnlyFromHere",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "annotation_ui.participant.cookies.OwnCsrfCookie",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "annotation_ui.middleware.RefuseEarly",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
CSRF_FAILURE_VIEW = "annotation_ui.console.posting.csrf_failure"
ROOT_URLCONF = "annotation_ui.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    },
    {
        "BACKEND": "django.template.backends.jinja2.Jinja2",
        "APP_DIRS": True,
        "OPTIONS": {"environment": "annotation_ui.participant.templating.environment"},
    },
]
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"

AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 12}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "admin:login"
LOGIN_REDIRECT_URL = "admin:index"
LOGOUT_REDIRECT_URL = "admin:login"
AXES_FAILURE_LIMIT = "annotation_ui.access.failure_limit"
AXES_COOLOFF_TIME = 0.25  # hours
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_CLIENT_IP_CALLABLE = "annotation_ui.access.client_address"
AXES_VERBOSE = False
AXES_LOCKOUT_TEMPLATE = "locked_out.html"

LANGUAGE_CODE = "en"
TIME_ZONE = "UTC"

UNFOLD = {
    "SITE_TITLE": "Diptych",
    "SITE_HEADER": "Diptych",
    "SITE_SYMBOL": "auto_stories",
    "SITE_URL": None,
    "SITE_FAVICONS": [{"rel": "icon", "href": f"{STATIC_URL}icon.svg"}],
    "THEME": "light",
    "STYLES": ["annotation_ui.console.navigation.stylesheet"],
    "SIDEBAR": {"navigation": "annotation_ui.console.navigation.sidebar"},
    "COLORS": {
        "primary": {
            "50": "oklch(97% 0.01 225)",
            "100": "oklch(94% 0.02 225)",
            "200": "oklch(89% 0.04 225)",
            "300": "oklch(81% 0.07 225)",
            "400": "oklch(70% 0.1 225)",
            "500": "oklch(52% 0.1 225)",
            "600": "oklch(45% 0.09 225)",
            "700": "oklch(39% 0.08 225)",
            "800": "oklch(33% 0.06 225)",
            "900": "oklch(28% 0.05 225)",
            "950": "oklch(21% 0.04 225)",
        }
    },
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": "collector.core.logs.JsonLines"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "axes": {"level": "ERROR"},  # it would log what was typed as a user name, which is sometimes a password
        "diptych": {"level": env.str("DIPTYCH_LOG_LEVEL", default="WARNING").upper()},
        "gunicorn.error": {"handlers": [], "level": "WARNING", "propagate": True},
        "huggingface_hub": {"level": "ERROR"},
    },
}
