"""The product's settings, kept away from any real installation."""

import atexit
import gc
import os
import shutil
import tempfile

gc.set_threshold(50_000)  # as the `diptych` command does
for name in [name for name in os.environ if name.startswith("DIPTYCH_") and not name.startswith("DIPTYCH_TEST_")]:
    del os.environ[name]
os.environ.pop("REDIS_URL", None)
if "PYTEST_XDIST_WORKER" in os.environ:  # each core has its own tests, and threads that wait for it waste most of it
    os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ["DATABASE_URL"] = os.environ.get("DIPTYCH_TEST_DATABASE_URL", "")
os.environ["DIPTYCH_HOME"] = tempfile.mkdtemp(prefix="diptych-tests-")
atexit.register(shutil.rmtree, os.environ["DIPTYCH_HOME"], ignore_errors=True)

from collector.settings import *  # noqa: E402, F403
from collector.settings import DATABASES, HOME  # noqa: E402

if not os.environ["DATABASE_URL"]:
    # A file and not memory, so that threads and child processes share it.
    DATABASES["default"]["TEST"] = {"NAME": HOME / "diptych.sqlite3"}
SIGN_IN_FROM_ANYWHERE = True  # Django's test client calls the site "testserver"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
