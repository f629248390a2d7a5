"""The file of strings that a researcher downloads, translates or rewords, and loads."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

import polars as pl

from collector.core.errors import InputError
from collector.core.spreadsheets import defused_columns
from collector.labels.presets import NAMES
from collector.labels.setup import changing_setup, current_setup
from collector.languages.codes import base_language, checked_tag, own_name
from collector.languages.phrasebook import PLACEHOLDER, Phrasebook, shipped_strings
from collector.models import Translation
from collector.tables.layout import Layout
from collector.tables.problems import describe_problems
from collector.tables.reading import read_table

MAX_TEXT_CHARACTERS = 5000


def _of_labels(phrasebook: Phrasebook) -> list[str]:
    """The labels' English names and definitions, except where the dataset file gives them in this language."""
    words = [
        pair
        for label in current_setup().labels
        for pair in ((label.names, label.english_name), (label.definitions, ""))
    ]
    return [text for own, english in words if (text := own.get("en") or english) and not phrasebook.own_words(own)]


def state_of(language: str) -> dict[str, Any]:
    phrasebook = current_setup().phrasebook(language)
    return {
        "language": language,
        "name": own_name(language),
        "own": len(phrasebook.own),
        "missing": len(phrasebook.missing),
        "model_translated": phrasebook.model_translated,
    }


def describe_state(state: dict[str, Any]) -> str:
    parts = [f"{state['missing']} strings are missing" if state["missing"] else "complete"]
    if state["model_translated"]:
        parts.append("model-translated")
    if state["own"]:
        parts.append(f"{state['own']} of your own")
    if "changed" in state:
        parts.append(f"{state['changed']} changed now")
    return ", ".join(parts)


def strings_file(language: str, censor: Callable[[list[str]], list[str]] = list) -> bytes:
    """A CSV file of each English string, beside what participants now read in this language."""
    phrasebook = current_setup().phrasebook(checked_tag(language))
    english = list(dict.fromkeys([*phrasebook.sources, *_of_labels(phrasebook)]))
    texts = censor([phrasebook.strings.get(text, text if "en" in phrasebook.tags else "") for text in english])
    rows = pl.DataFrame({"english": english, "text": texts})
    file = io.BytesIO()
    defused_columns(rows).write_csv(file, include_bom=True, quote_style="always")
    return file.getvalue()


def load_strings(language: str, path: Path, *, encoding: str = "utf-8") -> dict[str, Any]:
    """Take the file's texts for this language. An empty or missing row leaves its string as it is."""
    language, given = checked_tag(language), _read(path, encoding)
    with changing_setup():
        setup = current_setup()
        before = setup.loaded.get(language, {})
        # What merely repeats the built-in text is not kept, so that it still follows the next version's.
        others = {tag: strings for tag, strings in setup.loaded.items() if tag != language}
        built_in = Phrasebook(language, others, of_images=setup.of_images).strings
        in_english = base_language(language) == "en"
        strings = {
            english: text
            for english, text in {**before, **given}.items()
            if built_in.get(english, english if in_english else None) != text
        }
        Translation(language, strings).save()
    changed = sum(before.get(english) != strings.get(english) for english in given)
    return state_of(language) | {"changed": changed}


def _read(path: Path, encoding: str) -> dict[str, str]:
    # A spreadsheet may change line breaks and spaces.
    known = {
        " ".join(text.split()): text
        for text in [*shipped_strings("en"), *NAMES, *_of_labels(current_setup().phrasebook("en"))]
    }
    columns = {"english": ["english"], "text": ["text", "translation"]}
    layout = Layout(columns, list(columns), is_row=lambda cells: " ".join(cells["english"].split()) in known)
    table, given = read_table(path, layout, encoding=encoding), dict[str, str]()
    for line, written, text in table.rows.select("line", "english", "text").iter_rows():
        english, text = known.get(" ".join(written.split())), text.replace("\r\n", "\n").strip()
        if not text:
            continue
        if english is None:
            table.problems.append((line, f'no string reads "{written[:60]}". Leave the english column as it is.'))
        elif problem := _problem(english, text):
            table.problems.append((line, problem))
        elif given.setdefault(english, text) != text:
            table.problems.append((line, "an earlier row gives this string another text"))
    if table.problems:
        raise InputError(f"{describe_problems(path, sorted(table.problems))}\nNothing was loaded.")
    if not given:
        raise InputError(f"{path.name} has nothing in its text column.")
    return given


def _problem(english: str, text: str) -> str:
    if "\0" in text or len(text) > MAX_TEXT_CHARACTERS:
        return f"the text holds a NUL character or more than {MAX_TEXT_CHARACTERS:,} characters"
    if (wanted := set(PLACEHOLDER.findall(english))) != set(PLACEHOLDER.findall(text)):
        names = " and ".join(f"{{{name}}}" for name in sorted(wanted))
        return (
            f"the text must have {names}, untranslated, and nothing else in braces"
            if names
            else "the text has a word in braces"
        )
    return ""
