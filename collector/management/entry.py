"""The `diptych` command."""

import gc
import io
import os
import sys


def main() -> None:
    gc.set_threshold(50_000)  # most of a short command is imports, which make no garbage worth looking for
    os.environ["DJANGO_SETTINGS_MODULE"] = "collector.settings"
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import execute_from_command_line
    from django.db import OperationalError

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name need not fit the terminal's encoding
    try:
        if sys.argv[1:2] and sys.argv[1] in ("createsuperuser", "changepassword", "shell", "dbshell"):
            _prepare_for_django_command()
        execute_from_command_line(sys.argv)
    except KeyboardInterrupt:
        print("Interrupted. Run the command again to carry on.", file=sys.stderr)
        sys.exit(130)
    except BrokenPipeError:
        sys.exit(141)
    except OperationalError as error:
        sys.exit(f"Cannot use the database: {' '.join(str(error).split())}")
    except (ImproperlyConfigured, OSError) as error:
        sys.exit(f"Error: {error}")


def _prepare_for_django_command() -> None:
    import django

    django.setup()
    from collector.management.base import migrate_if_needed

    migrate_if_needed()
