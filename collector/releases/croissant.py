"""Describes a release in Croissant 1.1, with its responsible-AI fields."""

import mimetypes
import re
from pathlib import Path
from typing import Any
from urllib.parse import quote

import polars as pl

from collector.releases import statements
from collector.releases.citation import bibtex, full_title
from collector.releases.columns import Manifest, Say, annotation_meanings, painting_meanings

TERMS = (
    "citeAs",
    "column",
    "extract",
    "field",
    "fileObject",
    "fileProperty",
    "fileSet",
    "format",
    "includes",
    "isArray",
    "arrayShape",
    "isLiveDataset",
    "jsonPath",
    "key",
    "md5",
    "parentField",
    "path",
    "recordSet",
    "references",
    "regex",
    "repeated",
    "replace",
    "samplingRate",
    "separator",
    "source",
    "subField",
    "transform",
    "equivalentProperty",
)
CONTEXT = {
    "@language": "en",
    "@vocab": "https://schema.org/",
    "sc": "https://schema.org/",
    "cr": "http://mlcommons.org/croissant/",
    "rai": "http://mlcommons.org/croissant/RAI/",
    "dct": "http://purl.org/dc/terms/",
    "conformsTo": "dct:conformsTo",
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
    **{term: {"@id": f"cr:{term}", "@type": "@json"} for term in ("data", "examples")},
    **{term: f"cr:{term}" for term in TERMS},
}
FORMATS = {".parquet": "application/x-parquet", ".jsonl": "application/jsonlines", ".toml": "application/toml"}


def croissant(manifest: Manifest, files: list[dict[str, Any]], folder: Path, say: Say) -> dict[str, Any]:
    studies = manifest["studies"]
    encoders = sorted({study["encoder"] for study in studies if study["shows_neighbours"]} or {manifest["encoder"]})
    models = " and ".join(encoders) or "none"
    licences = [manifest["licence_url"] or manifest["licence_name"]]
    if manifest["counts"]["imported"]:
        licences.append("Imported rows keep their sources' terms; see README.md.")
    of_answers = annotation_meanings(manifest, say)
    meanings = {"annotations": of_answers, "no_image": of_answers, "paintings": painting_meanings(manifest, say)}
    return {
        "@context": CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": ["http://mlcommons.org/croissant/1.1", "http://mlcommons.org/croissant/RAI/1.0"],
        "name": full_title(manifest),
        "description": say(_summary(manifest)),
        "license": licences,
        **({"url": manifest["url"]} if manifest["url"] else {}),
        "creator": {"@type": "sc:Organization", "name": manifest["creator"]},
        "datePublished": manifest["date"],
        "version": f"{manifest['number'] or 0}.0.0",
        "citeAs": bibtex(manifest),
        "rai:dataCollection": f"{manifest['counts']['collected']:,} rows were collected on web forms with "
        f"{manifest['software']}, and {manifest['counts']['imported']:,} were imported.",
        "rai:dataAnnotationProtocol": statements.protocol(manifest, say),
        "rai:dataAnnotationPlatform": [
            "Diptych",
            *sorted({study["recruiter"] for study in studies} - {"link", "generic"}),
        ],
        "rai:annotationsPerItem": "; ".join(
            f"{study['slug']}: {study['per_anchor']} people per anchor" for study in studies
        )
        or "See the repetition column.",
        "rai:annotatorDemographics": statements.demographics(manifest),
        "rai:machineAnnotationTools": f"Candidates were found with the open_clip model {models}.",
        "rai:dataBiases": say(statements.BIASES),
        "rai:dataLimitations": list(statements.LIMITS),
        "rai:dataUseCases": "Training and evaluating affective image captioning.",
        "rai:personalSensitiveInformation": statements.privacy(manifest),
        "distribution": [_file_object(file) for file in files],
        "recordSet": [_record_set(name, folder, of_columns) for name, of_columns in meanings.items()],
    }


def _summary(manifest: Manifest) -> str:
    rows, without_text = manifest["counts"]["annotations"], manifest["counts"]["without_text"]
    summary = f"{rows:,} emotions for paintings, {rows - without_text:,} of them with explanations."
    return f"{summary} {statements.SYNTHETIC}" if manifest["synthetic"] else summary


def _file_object(file: dict[str, Any]) -> dict[str, Any]:
    path = file["path"]
    return {
        "@type": "cr:FileObject",
        "@id": path,
        "name": path,
        "contentUrl": path,
        "contentSize": f"{file['bytes']} B",
        "encodingFormat": FORMATS.get(Path(path).suffix) or mimetypes.guess_type(path)[0],
        "sha256": file["sha256"],
    }


def _record_set(name: str, folder: Path, meanings: dict[str, str]) -> dict[str, Any]:
    fields = []
    for column, kind in pl.read_parquet_schema(folder / f"{name}.parquet").items():
        source = {"fileObject": {"@id": f"{name}.parquet"}, "extract": {"column": column}}
        field = _field(name, column, kind, source)
        if column in meanings:
            field["description"] = meanings[column]
        fields.append(field)
    return {"@type": "cr:RecordSet", "@id": name, "name": name, "field": fields}


def _field(parent: str, name: str, kind: Any, source: dict[str, Any]) -> dict[str, Any]:
    # An id is an IRI, in which the punctuation of a label's key would have a meaning.
    identifier = f"{parent}/" + "".join(quote(letter, safe="") if letter.isascii() else letter for letter in name)
    field: dict[str, Any] = {"@type": "cr:Field", "@id": identifier, "name": name}
    if isinstance(kind, pl.Struct):
        field["subField"] = [
            _field(identifier, each.name, each.dtype, source | {"transform": {"jsonPath": _json_path(each.name)}})
            for each in kind.fields
        ]
        return field
    if isinstance(kind, pl.List):
        field, kind = field | {"isArray": True, "arrayShape": "-1"}, kind.inner
    return field | {"dataType": _data_type(kind), "source": source}


def _json_path(name: str) -> str:
    """Quote a label's column unless it is a plain word. mlcroissant's parser keeps "where" for itself."""
    return name if re.fullmatch("[a-z_]+", name) and name != "where" else f'$["{name}"]'


def _data_type(kind: Any) -> str:
    if kind.is_integer():
        return "sc:Integer"
    if kind.is_float():
        return "sc:Float"
    if kind == pl.Date:
        return "sc:Date"
    return "sc:Boolean" if kind == pl.Boolean else "sc:Text"
