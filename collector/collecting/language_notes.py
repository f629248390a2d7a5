"""What a researcher should know of a study's languages: whose votes it goes by, and what is not translated."""

from collector.collecting.scales import words_of
from collector.labels.setup import current_setup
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
    setup, warnings = current_setup(), []
    words = [pair for label in setup.labels for pair in ((label.names, label.english_name), (label.definitions, ""))]
    words += [pair for scale in study.scales for pair in words_of(scale)]
    written = {name for texts in study.texts.values() for name in texts}
    for language in study.languages:
        phrasebook = setup.phrasebook(language)
        lacking = [
            own.get("en") or english or next(iter(own.values()))
            for own, english in words
            if (own or english) and not phrasebook.has(own, english)
        ]
        if lacking := lacking + phrasebook.missing:
            listed = ", ".join(f"“{text[:40]}”" for text in lacking[:5])
            warnings.append(
                f"Words of the pages, labels or scales that have no {language}: {len(lacking)}, such as {listed}."
            )
        if unwritten := sorted(written - study.texts.get(language, {}).keys()):
            names = ", ".join(unwritten).replace("_", " ")
            warnings.append(
                f"Your own texts are not written in {language}, which gets the built-in ones or none: {names}."
            )
    if unoffered := sorted(study.texts.keys() - study.languages):
        warnings.append(f"The study has texts in {', '.join(unoffered)}, which is not among its languages.")
    return [] if study.state == Study.State.CLOSED else warnings
