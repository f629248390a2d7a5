"""The reference pages match the code. To rewrite docs/commands.md, run this with DIPTYCH_TEST_REWRITE=1."""

import argparse
import os
import re

from django.core.management import get_commands, load_command_class

from tests.support.site import ROOT

INTRODUCTION = """# Commands

`diptych COMMAND` and `python manage.py COMMAND` are the same. Every command prepares the data folder and its database,
and shows progress on stderr. On bad input it exits non-zero with one message. With `--json`, it prints one object on
stdout and nothing else.
"""


def options(parser):
    formatter = parser._get_formatter()
    for action in parser._actions:
        if action.help is not argparse.SUPPRESS and action.dest not in ("help", "json"):
            name = formatter._format_args(action, action.dest.upper()) if action.nargs != 0 else ""
            yield " ".join([*action.option_strings, name]).strip(), action.help


def section(name, about, parser):
    actions = next(
        (action.choices for action in parser._actions if isinstance(action.choices, dict) and action.dest == "action"),
        None,
    )
    if actions:
        return "".join(section(f"{name} {action}", each.description, each) for action, each in actions.items())
    listed = "".join(f"- `{flag}`{f': {about}' if about else ''}\n" for flag, about in options(parser))
    return f"\n## {name}\n\n{about}\n" + (f"\n{listed}" if listed else "")


def test_every_command_is_documented():
    text = INTRODUCTION
    for name, app in sorted(get_commands().items()):
        if app in ("collector", "annotation_ui"):
            command = load_command_class(app, name)
            text += section(name, command.help, command.create_parser("diptych", name))
    if os.environ.get("DIPTYCH_TEST_REWRITE"):
        (ROOT / "docs/commands.md").write_text(text)
    assert (ROOT / "docs/commands.md").read_text() == text


def test_every_setting_is_documented():
    read = set(re.findall(r'env\.\w+\(\s*"(\w+)"', (ROOT / "collector/settings.py").read_text()))
    assert set(re.findall(r"^\| `(\w+)`", (ROOT / "docs/configuration.md").read_text(), re.M)) == read


def test_links_between_pages_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target, section in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            found = page.parent / target if target else page
            assert found.exists(), (page.name, target)
            if section:
                headings = re.findall(r"^#+ (.*)", found.read_text(), re.M)
                assert section in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
