from argparse import ArgumentParser
from typing import Any

from collector.core.errors import InputError
from collector.core.progress import Progress
from collector.management.base import DiptychCommand, Result, positive
from collector.releases.tokens import MOST_DAYS, USUAL_DAYS, Scope, issue_token, scopes_for


class Command(DiptychCommand):
    help = "Make a token for the API. The last line is the token, which is not shown again."

    def arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("user", metavar="USER", help="An admin's or a researcher's account.")
        parser.add_argument(
            "--scope",
            choices=Scope.values,
            default=Scope.READ,
            help="Default: read. A researcher's token reads only releases.",
        )
        parser.add_argument(
            "--days",
            type=positive,
            default=USUAL_DAYS,
            metavar="N",
            help=f"Until it expires (default: {USUAL_DAYS}, at most {MOST_DAYS}).",
        )
        parser.add_argument("--name", default="", help="What it is for, as the console will list it.")

    def run(self, progress: Progress, **options: Any) -> Result:
        from django.contrib.auth.models import User

        user, scope = User.objects.filter(username=options["user"]).first(), options["scope"]
        if user is None:
            raise InputError(f"There is no account called {options['user']}.", by_command="Make it with create_user.")
        if scope == Scope.READ and scope not in scopes_for(user):
            scope = Scope.RELEASES  # stored so, or the token would gain more if its owner became an admin
        token = issue_token(user, options["name"], scope, options["days"])
        return {"user": user.username, "scope": scope, "days": options["days"], "token": token}

    def describe(self, result: Result) -> list[str]:
        return [
            "A token for {user}, with the scope {scope}, that expires in {days:,} days:".format(**result),
            result["token"],
        ]
