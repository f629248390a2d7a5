"""The optional packages of the `research` extra."""

from importlib.util import find_spec

from collector.core.errors import InputError


def require_extra(package: str, purpose: str) -> None:
    if not find_spec(package):
        raise InputError(
            f"{purpose} needs {package}. Install the research extra: pip install '.[research]' in Diptych's source."
        )
