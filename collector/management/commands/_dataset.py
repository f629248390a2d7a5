"""The options that `export` and `release` share."""

from argparse import ArgumentParser
from dataclasses import fields
from typing import Any

from collector.releases.options import LICENCES, Options


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--collected-only", action="store_true", help="Leave out every imported row.")
    parser.add_argument("--pictures", action="store_true", help="Include the pictures that are not hidden.")
    parser.add_argument(
        "--licence", choices=LICENCES, default=Options.licence, help="Of the collected rows (default: none)."
    )
    parser.add_argument("--title", default=Options.title, help="For the datasheet and the citation.")
    parser.add_argument("--creator", default=Options.creator, help="The authors, as they should be cited.")


def chosen(options: dict[str, Any]) -> dict[str, Any]:
    return {field.name: options[field.name] for field in fields(Options)}
