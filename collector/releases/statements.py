"""What both the datasheet and the Croissant file say of the method and its limits."""

from collector.releases.columns import Manifest, Say

BIASES = (
    "The method addresses emotional bias only. Other biases in the paintings and captions, such as those of race and "
    "ethnicity, remain."
)
LIMITS = (
    "Balance describes the dataset's composition, not its quality: the task forces the sign, so random clicking "
    "balances it too.",
    "Contrastive answers were steered, so combined votes do not estimate what viewers feel.",
    "Emotion labels are subjective, and nobody was excluded for disagreeing with others.",
)
SYNTHETIC = "This release holds synthetic demonstration data. Do not use it as evidence about people or paintings."


def privacy(manifest: Manifest) -> str:
    sentences = [
        "Participants appear under random pseudonyms that cannot be traced to a recruiter's id, and their answers "
        "have a day but no time.",
        demographics(manifest),
        "Explanations are free text: participants were asked to write nothing that identifies them.",
    ]
    if manifest["counts"]["imported_raters"]:
        sentences.insert(1, "The ids of imported raters were replaced by pseudonyms, made with a secret key.")
    return " ".join(sentences)


def demographics(manifest: Manifest) -> str:
    if not manifest["kept_columns"]:
        return "No demographics are included."
    return "The columns that were kept from imported files are as their sources gave them, and may describe people."


def protocol(manifest: Manifest, say: Say) -> str:
    """Describe the tasks, as far as the release's studies bear it out."""
    studies = manifest["studies"]
    sentences = [
        say(
            "In a contrastive task, a participant saw a painting whose first impressions leaned one way (the anchor) "
            "and up to 24 similar paintings in random order. They picked the one that best gave them the opposite "
            "feeling, or none, named one of the emotions of that pole, and were asked why. The annotation belongs to "
            "the painting picked."
        )
    ]
    shown = [study["slug"] for study in studies if study["shows_neighbours"] and not study["hide_votes"]]
    hidden = [study["slug"] for study in studies if study["shows_neighbours"] and study["hide_votes"]]
    if shown:
        sentences.append(f"The anchor's votes were shown in: {', '.join(shown)}.")
    if hidden:
        sentences.append(f"The anchor's votes were hidden in: {', '.join(hidden)}.")
    sentences.append(say("In a first-impression task they saw one painting, and chose among all the emotions."))
    if optional := [study["slug"] for study in studies if study["optional_explanation"]]:
        sentences.append(f"The explanation was optional in: {', '.join(optional)}.")
    return " ".join(sentences)
