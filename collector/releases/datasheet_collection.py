"""The datasheet's section on how the rows were collected, study by study."""

from typing import Any

from collector.releases.columns import Manifest, Say, describe_scale
from collector.releases.markdown import plain, table
from collector.releases.statements import protocol
from collector.reporting.comparison_text import HEADER, METHOD, sections, warning


def collection_section(manifest: Manifest, say: Say) -> list[str]:
    parts = [
        "## Collection",
        plain(protocol(manifest, say)),
        "Neighbours are by cosine in an open_clip model. Each study names the one that drew its grids, and the balance "
        f"figures use {plain(manifest['encoder'] or 'none')}.",
    ]
    for study in manifest["studies"]:
        parts += [f"### Study {plain(study['slug'])}", table(["Setting", "Value"], _settings(study, say).items())]
        if study["votes_note"]:
            parts.append(plain(study["votes_note"]))
        parts.append(f"Its settings and present texts are in `studies/{study['slug']}.toml`. Instructions shown:")
        parts += [f"> {plain(text.replace('**', ''))}" for text in study["instructions"]]
        parts += ["#### Who wrote the answers", plain(study["paragraph"])]
        parts += _comparison(study["comparison"], say, collected_only=manifest["collected_only"])
    for study in manifest["emptied_studies"]:
        parts += [f"### Study {plain(study['slug'])}", "None of its answers is in this release."]
        parts.append(plain(study["paragraph"]))
    return parts


def _comparison(comparison: dict[str, Any], say: Say, *, collected_only: bool) -> list[str]:
    parts, found = ["#### First impressions and contrastive answers"], sections(comparison, say)
    if warned := warning(comparison):
        parts.append(f"**{warned}**")
    for section in found:
        parts.append(f"Language {plain(section.language)}. {plain(section.note)}")
        if section.rows:
            parts.append(table(HEADER, section.plain_rows))
    if any(section.rows for section in found):
        scope = " The sample can include imported rows, which this release leaves out." if collected_only else ""
        parts.append(say(METHOD) + scope)
    return parts


def _settings(study: dict[str, Any], say: Say) -> dict[str, Any]:
    currency, hourly = study["currency"], study["median_hourly_pay"]
    length = f"from {study['min_words']} words to {study['max_characters']} characters"
    where = [f"{column} is {' or '.join(values)}" for column, values in study["where"].items()]
    settings = {
        "Kind": f"{study['kind']} (a blind check of contrastive choices)" if study["blind_check"] else study["kind"],
        "Answers": f"{study['answers']:,} from {study['participants']:,} people",
        "Languages": ", ".join(study["languages"]),
        "Votes that it went by": ", ".join(study["vote_languages"]) or "all languages",
        "Recruiter": study["recruiter"],
        "Pay for a visit": f"{' or '.join(study['pay_per_visit'])} {currency} for {study['tasks_per_visit']} tasks",
        "Median hourly pay": f"{hourly} {currency}" if hourly else "unknown",
        "People per anchor": study["per_anchor"],
        "Explanation": f"optional; if given, {length}" if study["optional_explanation"] else length,
        **{f"Scale {scale['key']}": describe_scale(scale) for scale in study["scales"]},
        "Styles": ", ".join(study["styles"]) or "all",
        say("Only paintings tagged"): study["tag"] or "any",
        say("Only paintings whose metadata"): "; ".join(where) or "any",
        "Comprehension and attention checks": "yes" if study["has_checks"] else "no",
        "Typing evidence": "on" if study["typing_evidence"] else "off",
    }
    if study["shows_neighbours"]:
        settings |= {
            "Anchors": f"biased, with at least {study['min_first_impressions']} first impressions",
            "The anchor's votes": "hidden" if study["hide_votes"] else "shown",
            "Anchor order": study["order"],
            "Candidate rule": study["candidates"],
            say("Most answers of one sign on a painting"): study["most_per_painting"] or "no limit",
            "Encoder": study["encoder"],
        }
    return settings
