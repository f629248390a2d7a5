from argparse import ArgumentParser
from typing import Any

from collector.core import roles
from collector.core.progress import Progress
from collector.management.base import DiptychCommand, Result


class Command(DiptychCommand):
    help = "Create a console account with a random password, or give an account a new one."

    def arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME")
        parser.add_argument("--role", choices=roles.ROLES, help="Default: admin, or the role that the account has.")

    def run(self, progress: Progress, **options: Any) -> Result:
        from axes.utils import reset
        from django.contrib.auth.models import User

        from collector.collecting.links import local_url

        existing = User.objects.filter(username=options["name"]).first()
        role = options["role"] or (roles.role_of(existing) or roles.RESEARCHER if existing else roles.ADMIN)
        password = roles.issue_password(options["name"], role)
        reset(username=options["name"])  # somebody who forgot their password has often locked themselves out
        return {
            "name": options["name"],
            "role": role,
            "password": password,
            "console": f"{local_url()}/console/",
        }

    def describe(self, result: Result) -> list[str]:
        return [
            "Sign in at {console} as {name} ({role}), with the password:".format(**result),
            result["password"],
        ]
