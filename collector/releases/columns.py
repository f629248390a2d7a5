"""The names of the tables' columns, and what the datasheet and the Croissant file say of each."""

import re
from collections.abc import Callable, Container, Iterable
from itertools import count
from typing import Any

import regex

from collector.annotations.file_rows import COLUMNS
from collector.collecting.scales import column_of
from collector.collecting.typing_evidence import Typing
from collector.tables.layout import plain

Manifest = dict[str, Any]
Say = Callable[[str], str]  # Setup.say, for our own words and never for a user's

# In the table's order. The scales follow them, and then the columns that imports kept.
ANNOTATION_COLUMNS = {
    "id": "The row's number in this release",
    "art_style": "The painting's style or group",
    "painting": "The painting's name",
    "emotion": "The key of a label",
    "utterance": "The explanation; empty for a vote with no text",
    "language": "As imported; or the page's language, unless the text was detected to be in another (und if unclear)",
    "page_language": "The language of the participant's pages; empty for an imported row",
    "version": "new for a contrastive row, old for a first impression",
    "repetition": "The painting's rows in this version and language",
    "split": "train, val, test or test_40",
    "sets": "The named sets that hold the row",
    "source": "The imported file, or empty for a collected row",
    "synthetic": "Whether the row comes from a demonstration",
    "anchor_art_style": "The anchor's style or group",
    "anchor_painting": "The anchor's name",
    "anchor_sign": "1 if the anchor's votes leaned positive, -1 if negative",
    "anchor_emotions": "The anchor's votes when the study opened; empty for a label that was added later",
    "candidates": "The grid as style/name, in the order shown",
    "candidate_ranks": "Each candidate's rank among the anchor's neighbours, from 1",
    "choice_position": "The choice's place in the grid, from 1",
    "choice_rank": "The choice's rank among the neighbours, from 1",
    "study": "The study that collected the row",
    "participant": "A pseudonym, the same in every release; empty for an imported row that named no rater",
    "seconds": "The time that the task took; empty if the server's clock was set back meanwhile",
    "device": "desktop, tablet or phone",
    "surplus": "Whether it came after its place had gone, beyond the anchor's limit",
    "review": "accepted or unreviewed",
    "date": "The day (UTC) on which the answer was given; for an imported row, the day of its import",
    "flags": "The keys of the flags that screening raised; empty where there are none. A flag is no proof.",
    "screened": "False for an answer too new to have its flags yet; empty for an imported row",
    "typing": "The numbers that the page sent on how the text was entered; empty where there is no evidence",
}
TYPING_COLUMNS = {key: f"typing_{key}" for key in Typing.model_fields}  # in the spreadsheet, which nests nothing
TASK_COLUMNS = list(ANNOTATION_COLUMNS)[list(ANNOTATION_COLUMNS).index("anchor_sign") :]
CAPTION_COLUMNS = ["id", "art_style", "painting", "emotion", "utterance", "language", "version"]
CAPTION_COLUMNS += ["split", "anchor_art_style", "anchor_painting"]
PAINTING_COLUMNS = {
    "art_style": ANNOTATION_COLUMNS["art_style"],
    "painting": ANNOTATION_COLUMNS["painting"],
    "split": ANNOTATION_COLUMNS["split"],
    "duplicate_group": "The same for a painting and its duplicates",
    "file_name": "Its place in pictures.zip and its name in the COCO files",
    "width": "In pixels; empty with no picture",
    "height": "In pixels; empty with no picture",
    "title": "As imported",
    "artist": "Its maker, as imported",
    "rights": "As imported",
    "hidden": "Whether it is kept from participants and out of pictures.zip",
}
# `datasets` puts each picture in "image", and opens the cells of these other columns as files.
TAKEN_BY_DATASETS = re.compile(r"images?|(.*_)?file_names?")


def annotation_meanings(manifest: Manifest, say: Say) -> dict[str, str]:
    """Describe each column of the annotations table."""
    meanings = {name: say(meaning) for name, meaning in ANNOTATION_COLUMNS.items()}
    meanings |= {f"typing.{key}": field.description or "" for key, field in Typing.model_fields.items()}
    for key in manifest["scales"]:
        # Studies that share a key share its range, but each may word it in its own way.
        wordings = (
            describe_scale(scale) for study in manifest["studies"] for scale in study["scales"] if scale["key"] == key
        )
        meanings[column_of(key)] = "; or ".join(dict.fromkeys(wordings))
    return meanings | {name: f"The imported column “{given}”" for given, name in manifest["kept_columns"].items()}


def painting_meanings(manifest: Manifest, say: Say) -> dict[str, str]:
    """Describe each column of the paintings table."""
    metadata = {name: f"The imported metadata column “{given}”" for given, name in manifest["metadata_columns"].items()}
    return {name: say(meaning) for name, meaning in PAINTING_COLUMNS.items()} | metadata


def describe_scale(scale: dict[str, Any]) -> str:
    def end(which: str) -> str:
        name = scale[f"{which}_name"]
        return f"{scale[which]} ({name})" if name else str(scale[which])

    return f"“{scale['question']}”, rated from {end('low')} to {end('high')}"


def metadata_names(columns: Iterable[str]) -> dict[str, str]:
    return _distinct({column: _safe_name(column, "metadata", PAINTING_COLUMNS) for column in sorted(columns)})


def kept_names(headings: Iterable[str]) -> dict[str, str]:
    """Name the annotations' kept columns. None takes a name that importing the file again would read as its own."""
    read_on_import = {plain(heading) for headings in COLUMNS.values() for heading in headings}
    taken = {*ANNOTATION_COLUMNS, *TYPING_COLUMNS.values()}
    wanted = {heading: _safe_name(heading, "imported", taken) for heading in sorted(headings)}
    for heading, name in wanted.items():
        if name.casefold().startswith(column_of("")):
            wanted[heading] = f"imported_{name}"
        elif plain(name) in read_on_import:
            wanted[heading] = f"{name}_imported"
    return _distinct(wanted)


def _distinct(wanted: dict[str, str]) -> dict[str, str]:
    """Number the names that another column has, in any case."""
    names, taken = {}, set()
    # A column whose name is fine keeps it, whatever the others turn into.
    for column in sorted(wanted, key=lambda column: wanted[column] != column):
        name, numbers = wanted[column], count(2)
        while name.casefold() in taken:
            name = f"{wanted[column]}_{next(numbers)}"
        names[column] = name
        taken.add(name.casefold())
    return {column: names[column] for column in wanted}


def _safe_name(column: str, suffix: str, taken: Container[str]) -> str:
    """A name that every reader takes."""
    name = regex.sub(r"[^\p{L}\p{M}\p{N}_]+", "_", column).strip("_") or suffix
    is_taken = name.casefold() in taken or TAKEN_BY_DATASETS.fullmatch(name.casefold())
    return f"{name}_{suffix}" if is_taken else name
