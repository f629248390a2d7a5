"""Checks that keep a study's grids on one CLIP model, from its opening to its end."""

from collector.core.errors import InputError
from collector.models import Embedding, Study
from collector.similarity.stored import encoder_in_use, encoder_name


def refuse_model_change_under_study() -> None:
    """Raise InputError if a running study uses another model than the configured one. Call before embedding."""
    others = [study for study in Study.running_contrastive() if study.encoder != encoder_name()]
    if others and (held := Embedding.objects.exclude(encoder=encoder_name()).values_list("encoder", flat=True).first()):
        raise InputError(
            f"The study {others[0].slug} draws its grids with {held}, and the model is now set to {encoder_name()}. "
            "Close that study first, or set DIPTYCH_CLIP_MODEL and DIPTYCH_CLIP_WEIGHTS back."
        )


def refuse_opening_with_other_model(study: Study) -> None:
    """Raise InputError unless all embeddings come from the study's model. Call holding the lock on opening."""
    if not study.shows_neighbours:
        return
    in_use = encoder_in_use()
    if Embedding.objects.exclude(encoder=in_use).exists():
        raise InputError(
            "The paintings' neighbours are still being found. Let their import finish.",
            by_command="Run import_paintings to its end.",
        )
    if study.encoder not in ("", in_use):
        raise InputError(
            f"This study drew its grids with {study.encoder}, and the neighbours now come from {in_use}. "
            "Create a new study."
        )
