"""What a researcher should know of a study's languages: whose votes it goes by, and what is not translated."""

from collector.collecting.scales import words_of
from collector.labels.setup import current_setup
from collector.languages.phrasebook import Phrasebook
from collector.models import Study


def votes_note(study: Study) -> str:
    """Say whose votes an opened contrastive study goes by."""
    if not study.shows_neighbours:
        return ""
    if study.vote_languages:
        return f"Its anchors and balance come from the votes in {', '.join(study.vote_languages)}."
    if study.votes_from:
        return "Its anchors and balance come from the votes of all languages."
    return (
        f"There were too few first impressions in {', '.join(study.languages)}, so its anchors and balance come "
        "from the votes of all languages."
    )


def language_warnings(study: Study) -> list[str]:
    if study.state == Study.State.CLOSED:
        return []
    warnings, written = [], {name for texts in study.texts.values() for name in texts}
    for language in study.languages:
        if lacking := _untranslated(study, current_setup().phrasebook(language)):
            listed = ", ".join(f"“{text[:40]}”" for text in lacking[:5]) + (", and more" if len(lacking) > 5 else "")
            warnings.append(f"These words of the labels, scales or pages are not translated into {language}: {listed}.")
        if unwritten := sorted(written - study.texts.get(language, {}).keys()):
            names = ", ".join(unwritten).replace("_", " ")
            warnings.append(f"In {language}, these texts are the built-in ones or none, and not your own: {names}.")
    untitled = [language for language in study.languages if "title" not in study.texts.get(language, {})]
    if study.title and len(untitled) > 1:
        warnings.append(f"The one title is shown in {', '.join(untitled)}. Each language's texts can have their own.")
    if unoffered := sorted(study.texts.keys() - study.languages):
        warnings.append(f"The study has texts in {', '.join(unoffered)}, which is not among its languages.")
    return warnings


def _untranslated(study: Study, phrasebook: Phrasebook) -> list[str]:
    labels = list(current_setup().labels)
    if votes := study.anchors.values_list("votes", flat=True).first():
        labels = [label for label in labels if label.number < len(votes.split(","))]  # it offers no later ones
    words = [pair for label in labels for pair in ((label.names, label.english_name), (label.definitions, ""))]
    words += [pair for scale in study.scales for pair in words_of(scale)]
    lacking = [(own, english) for own, english in words if (own or english) and not phrasebook.has(own, english)]
    return [own.get("en") or english or next(iter(own.values())) for own, english in lacking] + phrasebook.missing
