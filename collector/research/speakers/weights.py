"""Tensors in storage, as safetensors."""

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from safetensors.torch import load, save
from torch import Tensor


def store_tensors(name: str, tensors: dict[str, Tensor]) -> str:
    return default_storage.save(
        name, ContentFile(save({key: value.detach().cpu().contiguous() for key, value in tensors.items()}))
    )


def load_tensors(name: str) -> dict[str, Tensor]:
    with default_storage.open(name) as file:
        return load(file.read())
