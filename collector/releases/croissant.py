"""Croissant 1.1 metadata, with its responsible-AI fields."""

import mimetypes
from pathlib import Path
from typing import Any

import polars as pl

from collector.releases import datasheet
from collector.releases.citation import bibtex, full_title
from collector.releases.tables import ANNOTATION_COLUMNS

TERMS = (
    "citeAs", "column", "extract", "field", "fileObject", "fileProperty", "fileSet", "format", "includes", "isArray",
    "arrayShape", "isLiveDataset", "jsonPath", "key", "md5", "parentField", "path", "recordSet", "references", "regex",
    "repeated", "replace", "samplingRate", "separator", "source", "subField", "transform", "equivalentProperty",
)  # fmt: skip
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
TABLES = ("annotations", "no_image", "paintings")
FORMATS = {".parquet": "application/x-parquet", ".jsonl": "application/jsonlines"}


def croissant(manifest: dict[str, Any], files: list[dict[str, Any]], folder: Path) -> dict[str, Any]:
    studies = manifest["studies"]
    encoders = sorted(
        {study["encoder"] for study in studies if study["kind"] == "contrastive"} or {manifest["encoder"]}
    )
    models = " and ".join(encoders) or "none"
    summary = f"{manifest['counts']['annotations']:,} emotions for paintings, with explanations."
    return {
        "@context": CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": ["http://mlcommons.org/croissant/1.1", "http://mlcommons.org/croissant/RAI/1.0"],
        "name": full_title(manifest),
        "description": f"{summary} {datasheet.SYNTHETIC * manifest['synthetic']}".strip(),
        "license": [manifest["licence_url"] or manifest["licence_name"]]
        + ["Imported rows keep their sources' terms; see README.md."] * bool(manifest["counts"]["imported"]),
        **({"url": manifest["url"]} if manifest["url"] else {}),
        "creator": {"@type": "sc:Organization", "name": manifest["creator"]},
        "datePublished": manifest["date"],
        "version": f"{manifest['number'] or 0}.0.0",
        "citeAs": bibtex(manifest),
        "rai:dataCollection": f"{manifest['counts']['collected']:,} rows were collected on web forms with "
        f"{manifest['software']}, and {manifest['counts']['imported']:,} were imported.",
        "rai:dataAnnotationProtocol": datasheet.PROTOCOL,
        "rai:dataAnnotationPlatform": [
            "Diptych",
            *sorted({study["recruiter"] for study in studies} - {"link", "generic"}),
        ],
        "rai:annotationsPerItem": "; ".join(
            f"{study['slug']}: {study['per_anchor']} people per anchor" for study in studies
        )
        or "See the repetition column.",
        "rai:annotatorDemographics": "Not included.",
        "rai:machineAnnotationTools": f"Candidates were found with the open_clip model {models}.",
        "rai:dataBiases": datasheet.BIASES,
        "rai:dataLimitations": list(datasheet.LIMITS),
        "rai:dataUseCases": "Training and evaluating affective image captioning.",
        "rai:personalSensitiveInformation": datasheet.PRIVACY,
        "distribution": [_file_object(file) for file in files],
        "recordSet": [_record_set(name, folder) for name in TABLES],
    }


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


def _record_set(name: str, folder: Path) -> dict[str, Any]:
    def field(identifier: str, column: str, kind: Any, inner: str = "") -> dict[str, Any]:
        described: dict[str, Any] = {"@type": "cr:Field", "@id": identifier, "name": inner or column}
        if not inner and column in ANNOTATION_COLUMNS:
            described["description"] = ANNOTATION_COLUMNS[column]
        if isinstance(kind, pl.Struct):
            return described | {
                "subField": [field(f"{identifier}/{each.name}", column, each.dtype, each.name) for each in kind.fields]
            }
        if isinstance(kind, pl.List):
            described, kind = described | {"isArray": True, "arrayShape": "-1"}, kind.inner
        source: dict[str, Any] = {"fileObject": {"@id": f"{name}.parquet"}, "extract": {"column": column}}
        if inner:
            source["transform"] = {"jsonPath": inner}
        data_type = (
            "Integer"
            if kind.is_integer()
            else "Float"
            if kind.is_float()
            else "Boolean"
            if kind == pl.Boolean
            else "Text"
        )
        return described | {"dataType": f"sc:{data_type}", "source": source}

    schema = pl.read_parquet_schema(folder / f"{name}.parquet")
    fields = [field(f"{name}/{column}", column, kind) for column, kind in schema.items()]
    return {"@type": "cr:RecordSet", "@id": name, "name": name, "field": fields}
