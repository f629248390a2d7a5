"""The forms of the Import page, and of the controls that mend a refused import."""

from typing import Any

from django import forms

from collector.labels.setup import current_labels
from collector.models import Job
from collector.pictures.sources.options import DEFAULT_CONNECTIONS, LONGEST_WAIT, MOST_CONNECTIONS

ENCODINGS = [
    ("utf-8", "UTF-8"),
    ("cp1252", "Windows Western (cp1252)"),
    ("utf-16", "UTF-16"),
    ("mac-roman", "Mac Roman"),
    ("cp1250", "Windows Central European (cp1250)"),
    ("cp1251", "Windows Cyrillic (cp1251)"),
    ("cp1256", "Windows Arabic (cp1256)"),
    ("cp932", "Japanese (cp932)"),
    ("gb18030", "Chinese (GB18030)"),
    ("cp949", "Korean (cp949)"),
]
NAME_ENCODINGS = [
    ("cp850", "Western Europe (cp850)"),
    ("cp852", "Central Europe (cp852)"),
    ("cp866", "Russian (cp866)"),
    ("cp857", "Turkish (cp857)"),
    ("cp737", "Greek (cp737)"),
    ("cp720", "Arabic (cp720)"),
    ("cp932", "Japanese (cp932)"),
    ("cp936", "Simplified Chinese (cp936)"),
    ("cp950", "Traditional Chinese (cp950)"),
    ("cp949", "Korean (cp949)"),
]
MEANINGS = {
    "file_name": "Each picture's name or id",
    "url": "The address of its picture",
    "title": "Title",
    "artist": "Artist",
    "style": "Style or group",
    "rights": "Rights",
    "hidden": "Whether it is hidden",
    "painting": "The picture's name",
    "art_style": "Its style or group",
    "emotion": "The emotion",
    "utterance": "The explanation",
    "rater": "The rater's id, kept as a pseudonym",
    "language": "The language",
    "anchor_painting": "The anchor's name",
    "anchor_art_style": "The anchor's style",
    "version": "Version: old or new",
    "split": "Split: train, val or test",
    "synthetic": "Whether it is synthetic",
}


def encoding_field() -> forms.Field:
    return forms.ChoiceField(label="The table's encoding", choices=ENCODINGS)


def language_field() -> forms.Field:
    return forms.CharField(label="The language of rows that name none", initial="en", required=False, max_length=35)


def style_field() -> forms.Field:
    label = "The style of pictures that have none (by default, the source's name)"
    return forms.CharField(label=label, required=False, max_length=255)


class ImportForm(forms.Form):
    encoding = encoding_field()
    skip_bad_rows = forms.BooleanField(label="Skip bad rows, and take the rest", required=False)
    dry_run = forms.BooleanField(required=False)  # the Preview button


class AnnotationsForm(ImportForm):
    file = forms.FileField(label="A table of emotions: CSV, TSV, JSON, Excel or Parquet, which may be zipped")
    terms = forms.CharField(label="Its terms of use, for datasheets (optional)", required=False, max_length=2000)
    language = language_field()
    shareable = forms.BooleanField(
        label="Its terms allow a public release to hold it (ArtEmis's do not)", required=False
    )


class PaintingsForm(ImportForm):
    pictures = forms.CharField(widget=forms.HiddenInput, required=False)  # a drop, which the script sends ahead
    place = forms.CharField(
        label="Or the address of a IIIF manifest or other file, or a folder on the server",
        required=False,
        max_length=2000,
    )
    file = forms.FileField(
        label="A table of file names with titles or other metadata. By itself, it describes the stored pictures.",
        required=False,
    )
    style = style_field()
    connections = forms.IntegerField(
        label="Downloads at once from one host",
        initial=DEFAULT_CONNECTIONS,
        min_value=1,
        max_value=MOST_CONNECTIONS,
        required=False,
    )
    wait = forms.FloatField(
        label="Seconds between two requests to one host", initial=0, min_value=0, max_value=LONGEST_WAIT, required=False
    )


class MendForm(forms.Form):
    """The one setting that a refused import asks for, if it asks for one."""

    def __init__(self, job: Job, data: Any = None) -> None:
        super().__init__(data, auto_id=False)
        self.setting = (job.result or {}).get("mend", "") if job.state == Job.State.FAILED else ""
        label = "The language of the computer that made the zip file"
        if field := {
            "encoding": encoding_field(),
            "name_encoding": forms.ChoiceField(label=label, choices=NAME_ENCODINGS),
            "language": language_field(),
            "skip_bad_rows": forms.BooleanField(widget=forms.HiddenInput, initial=True),
        }.get(self.setting):
            self.fields[self.setting] = field
        self.initial = {"encoding": "cp1252" if job.arguments.get("encoding", "utf-8") == "utf-8" else "utf-8"}


class LabelsForm(forms.Form):
    """A choice for each label of a file that the dataset lacks."""

    def __init__(self, data: Any, unknown: list[str]) -> None:
        super().__init__(data)
        choices = [(key, key) for key in current_labels().keys]
        messages = dict.fromkeys(["required", "invalid_choice"], "Choose one of your labels for each of the file's.")
        self.fields = {
            f"label-{place}": forms.ChoiceField(choices=choices, error_messages=messages)
            for place in range(len(unknown))
        }


class ColumnsForm(forms.Form):
    """Which heading of a job's table is which of our columns. The likely ones are chosen at first."""

    dry_run = forms.BooleanField(required=False)

    def __init__(self, job: Job, header: list[str], data: Any = None) -> None:
        super().__init__(data, auto_id=False)
        table = (job.result or {})["table"]
        self.headings = [heading for heading in dict.fromkeys(header) if heading]
        # By number, since a browser changes the line breaks in a value.
        choices = [(str(number), heading[:60]) for number, heading in enumerate(self.headings)]
        numbers = {heading: str(number) for number, heading in enumerate(self.headings)}
        takes_addresses = "url" in table["columns"] or bool(job.arguments.get("url_template"))
        self.columns = [name for name in MEANINGS if name in table["columns"] or (name == "url" and takes_addresses)]
        for column in self.columns:
            self.fields[f"column-{column}"] = forms.ChoiceField(
                label=MEANINGS[column],
                choices=[("", "None"), *choices],
                initial=numbers.get(table["likely"].get(column), ""),
                required=column in ("file_name", "painting", "emotion"),
            )
        if len(pictures := table["picture_columns"]) > 1:
            self.fields["image"] = forms.ChoiceField(label="The pictures", choices=[(name, name) for name in pictures])
        if takes_addresses:
            self.fields["url_template"] = forms.CharField(
                label="If no column holds addresses: a template, such as https://example.org/{image_id}.jpg",
                initial=job.arguments.get("url_template"),
                required=False,
                max_length=2000,
            )
        if "emotion" in self.columns:
            kept = [numbers[heading] for heading in job.arguments.get("keep", []) if heading in numbers]
            self.fields["keep"] = forms.MultipleChoiceField(choices=choices, initial=kept, required=False)
        else:
            self.fields["style"] = style_field()
            self.fields["style"].initial = job.arguments.get("style")

    def column_fields(self) -> list[forms.BoundField]:
        return [self[f"column-{column}"] for column in self.columns]

    def changes(self) -> dict[str, Any]:
        """Return the import's options, from a valid form."""
        given = dict(self.cleaned_data)
        chosen = {column: given.pop(f"column-{column}") for column in self.columns}
        if "keep" in given:
            given["keep"] = [self.headings[int(number)] for number in given["keep"] if number not in chosen.values()]
        columns = [[ours, number and self.headings[int(number)]] for ours, number in chosen.items()]
        if "image" in given:
            columns.append(["image", given.pop("image")])
        return given | {"columns": columns}
