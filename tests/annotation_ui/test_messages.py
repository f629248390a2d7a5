"""Somebody in the console may have no shell, so nothing that it can show names a command's flag."""

import ast
import re

from tests.support.site import ROOT

FLAG = re.compile(r"(?<![\w(-])--[a-z][a-z-]+")
KEPT_FOR_COMMANDS = re.compile(r"(\w+, )?(by_command|flags)( ?\+?=|\.insert)")
ONLY_FOR_COMMANDS = re.compile(r"/(management|backups|demo)/|annotation_ui/server\.py")


def shown_texts(node):
    """Every string in the code, but for docstrings and what is kept for commands as `by_command` or `flags`."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    may_keep = isinstance(node, ast.keyword | ast.Assign | ast.AugAssign | ast.Expr)
    is_for_commands = may_keep and KEPT_FOR_COMMANDS.match(ast.unparse(node))
    if not (is_docstring or is_for_commands):
        for child in ast.iter_child_nodes(node):
            yield from shown_texts(child)


def test_no_message_or_page_names_a_flag():
    texts = [(path, path.read_text()) for path in ROOT.glob("annotation_ui/templates/**/*.html")]
    for package in ("collector", "annotation_ui"):
        for path in (ROOT / package).rglob("*.py"):
            if not ONLY_FOR_COMMANDS.search(path.relative_to(ROOT).as_posix()):
                texts += [(path, text) for text in shown_texts(ast.parse(path.read_text()))]
    assert len(texts) > 1000
    assert [(path.name, flag) for path, text in texts for flag in FLAG.findall(text)] == []
