"""Which CLIP model runs, and where."""

import threading

import pytest

from collector.core.errors import InputError
from collector.crowd.study_state import set_state
from collector.imports.paintings import import_paintings
from collector.models import Embedding, Painting, Study
from tests.imports.test_pictures import save


def test_the_model_cannot_change_under_a_study(gallery, make_study, settings, tmp_path):
    study = make_study()
    save(tmp_path / "S/new.jpg")
    settings.CLIP_MODEL = "ViT-B-16-quickgelu"
    with pytest.raises(InputError, match=f"{study.slug} draws its grids with ViT-B-32-quickgelu/openai"):
        import_paintings(tmp_path)
    assert Painting.objects.count() == 40

    set_state(study, Study.State.CLOSED)
    Embedding.objects.filter(painting=gallery[0]).update(encoder="ViT-B-16-quickgelu/openai", indexed=False)
    with pytest.raises(InputError, match="still being found"):
        make_study()
    Embedding.objects.update(encoder="ViT-B-16-quickgelu/openai", indexed=True)
    with pytest.raises(InputError, match="Create a new study"):
        set_state(study, Study.State.OPEN)
    assert make_study().encoder == "ViT-B-16-quickgelu/openai"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "message"),
    [("ViT-B-16-SigLIP", "needs the research extra"), ("CLAP-HTSAT-tiny", "does not embed"), ("ViT-X", "has none")],
)
def test_a_model_that_cannot_work_is_refused_before_any_picture_is_read(
    db, settings, monkeypatch, tmp_path, model, message
):
    monkeypatch.setattr("collector.similarity.encoder.find_spec", lambda name: None)
    settings.CLIP_MODEL, settings.CLIP_WEIGHTS = model, "any"
    save(tmp_path / "S/new.jpg")
    with pytest.raises(InputError, match=message):
        import_paintings(tmp_path)
    assert not Painting.objects.exists()


@pytest.mark.parametrize("model", ["RN50", "convnext_base", "coca_ViT-B-32", "ViT-B-16-SigLIP"])
def test_a_model_without_patches_is_refused_before_it_is_downloaded(settings, model):
    from collector.similarity.embedding import configured_encoder

    settings.CLIP_MODEL = model
    with pytest.raises(InputError, match="need patch features"):
        configured_encoder(for_patches=True)


def test_a_gpu_is_called_from_one_thread():
    from collector.similarity.encoder import Encoder

    encoder = Encoder.__new__(Encoder)
    encoder.device, encoder.in_int8 = "mps", False
    batches = list(encoder.in_batches(sum, lambda total: (total, threading.get_ident()), range(1000)))
    assert [result for _, result in batches] == [(sum(batch), threading.get_ident()) for batch, _ in batches]
    assert [item for batch, _ in batches for item in batch] == list(range(1000))


def test_a_setting_chooses_the_device(settings, monkeypatch):
    from collector.core.devices import chosen_device

    monkeypatch.setattr("torch.cuda.is_available", lambda: True)
    assert chosen_device() == "cuda"
    settings.DEVICE = "cpu"
    assert chosen_device() == "cpu"
    settings.DEVICE = "abacus"
    with pytest.raises(InputError, match="DIPTYCH_DEVICE is abacus"):
        chosen_device()
