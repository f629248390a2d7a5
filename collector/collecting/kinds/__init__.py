"""The registry of task kinds. Every module of this package that defines a `TaskKind` adds it."""

import pkgutil
from functools import cache
from importlib import import_module

from collector.collecting.kinds.base import TaskKind
from collector.core.errors import InputError
from collector.models import Study


@cache
def all_kinds() -> dict[str, TaskKind]:
    modules = [import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__)]
    classes = [each for module in modules for each in vars(module).values() if isinstance(each, type)]
    return {each.name: each() for each in classes if issubclass(each, TaskKind) and "name" in vars(each)}


def kinds_to_choose_from() -> dict[str, TaskKind]:
    return {name: kind for name, kind in sorted(all_kinds().items()) if kind.can_be_chosen}


def kind_of(study: Study) -> TaskKind:
    if kind := all_kinds().get(study.kind):
        return kind
    raise InputError(f"The study {study} is of the kind {study.kind}, whose file is not in this installation.")
