"""How settings files give languages, and words for each."""

from typing import Annotated, Any

from pydantic import BeforeValidator, StringConstraints

from collector.core.settings_files import Text, checked_by
from collector.languages.codes import checked_tag, language_code


def _each_language_once(by_language: Any) -> Any:
    """Two spellings of one tag, such as pt-BR and pt-br, would silently become one."""
    if isinstance(by_language, dict) and len({language_code(str(tag)) for tag in by_language}) < len(by_language):
        raise ValueError("A language is given twice")
    return by_language


Tag = Annotated[str, checked_by(checked_tag)]
ONCE_EACH = BeforeValidator(_each_language_once)
Words = Annotated[dict[Tag, Annotated[Text, StringConstraints(max_length=300)]], ONCE_EACH]
