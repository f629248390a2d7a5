"""README.md: the Hugging Face card and the datasheet, written from the manifest."""

import json
import re
from collections.abc import Iterable, Sequence
from typing import Any

from collector.releases.citation import bibtex, full_title
from collector.releases.sets import SET_MEANINGS, TRAINING_SETS
from collector.releases.splits import SET_ASIDE_FROM
from collector.releases.tables import ANNOTATION_COLUMNS

Manifest = dict[str, Any]
PROTOCOL = (
    "In a contrastive task, a participant saw a painting whose first impressions leaned one way, with its "
    "votes and up to "
    "24 similar paintings in random order. They picked the one that best gave them the opposite feeling, or "
    "none, named "
    "one of the four opposite emotions, and said why. The annotation belongs to the painting picked. In a "
    "first-impression "
    "task they saw one painting and all nine emotions."
)
BIASES = (
    "The method addresses emotional bias only. Other biases in the paintings and captions, such as those of race and "
    "ethnicity, remain."
)
LIMITS = (
    "Balance describes the dataset's composition, not its quality: the task forces the sign, so random "
    "clicking balances "
    "it too.",
    "Contrastive answers were steered, so combined votes do not estimate what viewers feel.",
    "Emotion labels are subjective, and nobody was excluded for disagreeing with others.",
)
PRIVACY = (
    "Participants appear under random pseudonyms that cannot be traced to a recruiter's id. No demographics "
    "are included. "
    "Explanations are free text: participants were asked to write nothing that identifies them."
)
SYNTHETIC = "This release holds synthetic demonstration data. Do not use it as evidence about people or paintings."


def plain(value: Any) -> str:
    """Users' text, as text in Markdown."""
    if isinstance(value, int) and not isinstance(value, bool):
        return f"{value:,}"
    return re.sub(r"[\\`*_\[\]<>|#&~!$]", r"\\\g<0>", " ".join(str(value).split()))


def _table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    return "\n".join(
        f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *(map(plain, row) for row in rows))
    )


def _named(counts: dict[str, int]) -> list[tuple[str, int]]:
    return [(name.replace("_", " ").capitalize(), count) for name, count in counts.items()]


def card(manifest: Manifest) -> str:
    """The front matter. JSON values are valid YAML, and need no further escaping."""
    splits = [
        {"split": "validation" if name == "val" else name, "path": f"splits/{name}.parquet"}
        for name, count in manifest["splits"].items()
        if count
    ]
    configs = [{"config_name": "default", "default": True, "data_files": splits}] if splits else []
    for name, count in manifest["sets"].items():
        split = "train" if name in TRAINING_SETS else "validation" if name == "val" else "test"
        configs += [{"config_name": name, "data_files": [{"split": split, "path": f"sets/{name}.parquet"}]}] * bool(
            count
        )
    if manifest["counts"]["no_image"]:
        configs.append({"config_name": "no_image", "data_files": [{"split": "train", "path": "no_image.parquet"}]})
    mixed = manifest["counts"]["imported"] or manifest["pictures"] or manifest["licence"] == "none"
    fields = {
        "pretty_name": " ".join(full_title(manifest).split()),
        "license": "other" if mixed else manifest["licence"],
        "language": sorted({code for tag in manifest["languages"] if len(code := tag.partition("-")[0]) <= 3}),
        "task_categories": ["image-to-text"],
        "tags": ["art", "emotion", *["synthetic"] * manifest["synthetic"]],
    }
    lines = [f"{name}: {json.dumps(value, ensure_ascii=False)}" for name, value in fields.items()]
    lines += ["configs:", *(f"- {json.dumps(config)}" for config in configs)] if configs else []
    return "\n".join(["---", *lines, "---", ""])


def datasheet(manifest: Manifest) -> str:
    parts = [
        f"# {plain(full_title(manifest))}",
        *[f"**{SYNTHETIC}**"] * manifest["synthetic"],
        f"By {plain(manifest['creator'])}, {manifest['date']}. Made with {manifest['software']}.",
        "## Contents",
        _table(["What", "Count"], _named(manifest["counts"])),
        "Rows by language: "
        + (", ".join(f"{code} {count:,}" for code, count in manifest["languages"].items()) or "none")
        + ".",
        "Left out, along with every attention check:",
        _table(["Why", "Count"], _named(manifest["left_out"])),
        *_balance(manifest),
        *_collection(manifest),
        *_splits(manifest),
        *_terms(manifest),
        "## Limits",
        "\n".join(f"- {limit}" for limit in (*LIMITS, BIASES, PRIVACY)),
        "## Columns of annotations.parquet",
        _table(["Column", "Meaning"], ANNOTATION_COLUMNS.items()),
        "In the CSV files, an apostrophe stands before any text that a spreadsheet could run as a formula. The Parquet "
        "and JSON files hold every text exactly.",
        "## Citation",
        f"~~~bibtex\n{bibtex(manifest)}~~~",
        'The method is from Mohamed, Khan, Haydarov and Elhoseiny, "It is Okay to Not Be Okay" (CVPR 2022), '
        "which builds on ArtEmis (Achlioptas et al., CVPR 2021).",
    ]
    return "\n\n".join(parts) + "\n"


def _balance(manifest: Manifest) -> list[str]:
    forms = {
        "annotations": ",",
        "positive": ".1%",
        "negative": ".1%",
        "biased_paintings": ",",
        "neighbourhood_bias": ".3f",
        "neighbourhood_entropy": ".3f",
    }
    rows = [
        [
            name.replace("_", " ").capitalize(),
            *("–" if each[name] is None else format(each[name], form) for each in manifest["balance"].values()),
        ]
        for name, form in forms.items()
    ]
    scope = " These figures include the imported rows, which this release leaves out." * manifest["collected_only"]
    return [
        "## Balance",
        f"Before counts first impressions alone, and after adds the contrastive rows.{scope} Neighbourhood bias is the "
        "absolute mean of (positive − negative) ÷ votes over a painting and its 24 neighbours, averaged over "
        "paintings.",
        _table(["Figure", "Before", "After"], rows),
        "![The share of each emotion, before and after](balance.svg)",
    ]


def _collection(manifest: Manifest) -> list[str]:
    parts = [
        "## Collection",
        PROTOCOL,
        "Neighbours are by cosine in an open_clip model. Each study names the one that drew its grids, and the balance "
        f"figures use {plain(manifest['encoder'] or 'none')}.",
    ]
    for study in manifest["studies"]:
        settings = {
            "Kind": study["kind"] + " (a blind check of contrastive choices)" * study["blind_check"],
            "Answers": f"{study['answers']:,} from {study['participants']:,} people",
            "Recruiter": study["recruiter"],
            "Pay for a visit": (
                f"{' or '.join(study['pay_per_visit'])} {study['currency']} for {study['tasks_per_visit']} tasks"
            ),
            "Median hourly pay": f"{study['median_hourly_pay']} {study['currency']}"
            if study["median_hourly_pay"]
            else "unknown",
            "People per anchor": study["per_anchor"],
            "Explanation": f"from {study['min_words']} words to {study['max_characters']} characters",
            "Styles": ", ".join(study["styles"]) or "all",
            "Only paintings tagged": study["tag"] or "any",
            "Comprehension and attention checks": "yes" if study["has_checks"] else "no",
        }
        if study["kind"] == "contrastive":
            settings |= {
                "Anchors": f"biased, with at least {study['min_first_impressions']} first impressions",
                "Anchor order": study["order"],
                "Candidate rule": study["candidates"],
                "Encoder": study["encoder"],
            }
        parts += [
            f"### Study {plain(study['slug'])}",
            _table(["Setting", "Value"], settings.items()),
            "Instructions shown:",
        ]
        parts += [f"> {plain(text.replace('**', ''))}" for text in study["instructions"]]
    return parts


def _splits(manifest: Manifest) -> list[str]:
    return [
        "## Splits and sets",
        f"Paintings are split 85/5/10, with their duplicates, and keep their split in later releases. Those with "
        f"{SET_ASIDE_FROM} or more first impressions are set aside as `test_40`. An imported split is honoured.",
        _table(["Split", "Rows"], manifest["splits"].items()),
        f"Pairs whose anchor and choice are in different splits: {manifest['pairs_across_splits']:,}. Paintings whose "
        f"imported split gave way to a duplicate's or an earlier release's: {manifest['imported_splits_overruled']:,}. "
        f"Paintings that moved to join a newly found duplicate, or another spelling of their name: "
        f"{manifest['paintings_that_changed_split']:,}.",
        "The sets have the names that the ArtEmis v2 authors gave theirs, but not the same members: a test painting "
        "here may be one that their models were trained on. So compare no score with a published one, and test no "
        "published model here, unless their split was imported. Paintings whose split was imported: "
        f"{manifest['paintings_with_imported_split']:,}. To import theirs, give the `artemis_preprocessed.csv` that "
        "their script writes to `diptych import_annotations` before the first release.",
        "The named sets hold only rows with text.",
        _table(
            ["Set", "Rows", "Meaning"], ((name, count, SET_MEANINGS[name]) for name, count in manifest["sets"].items())
        ),
    ]


def _terms(manifest: Manifest) -> list[str]:
    parts = ["## Terms", f"The collected rows: {manifest['licence_name']}. {manifest['licence_url']}".strip()]
    if manifest["sources"]:
        unknown = "Not stated. Check them before you pass these rows on; ArtEmis's terms restrict that."
        parts += [
            "Imported rows keep the terms of their source. The anchors' votes, as shown, are counted from them.",
            _table(
                ["Source", "Rows here", "Terms"],
                ((each["name"], each["rows"], each["terms"] or unknown) for each in manifest["sources"]),
            ),
        ]
    pictures = "The pictures are not covered by this licence; see `rights` in paintings.parquet."
    return [*parts, pictures if manifest["pictures"] else "No pictures are included."]


def balance_chart(manifest: Manifest) -> str:
    """An SVG, since a datasheet is read without scripts."""
    moments = manifest["balance"]
    shares = {
        moment: {name: count / max(each["annotations"], 1) for name, count in each["emotions"].items()}
        for moment, each in moments.items()
    }
    scale = 400 / max(0.01, *(share for each in shares.values() for share in each.values()))
    marks = []
    for column, (moment, colour) in enumerate((("before", "#bdbdbd"), ("after", "#12384d"))):
        left = 120 + 90 * column
        marks.append(
            f'<rect x="{left}" y="8" width="12" height="12" fill="{colour}"/>'
            f'<text x="{left + 17}" y="19">{moment}</text>'
        )
        for row, (name, share) in enumerate(shares[moment].items()):
            top, width = 34 + 34 * row + 14 * column, share * scale
            marks.append(f'<rect x="120" y="{top}" width="{width:.1f}" height="13" fill="{colour}"/>')
            marks.append(f'<text x="{125 + width:.1f}" y="{top + 11}" font-size="11">{share:.1%}</text>')
            marks += [f'<text x="112" y="{top + 4}" text-anchor="end">{name}</text>'] * column
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 580 346" width="580" '
        'font-family="sans-serif" font-size="13">'
        f'<title>The share of each emotion</title><rect width="580" height="346" fill="#fff"/>{"".join(marks)}</svg>\n'
    )
