"""Where torch computes. Importing this module imports torch."""

import torch
from django.conf import settings

from collector.core.errors import InputError


def chosen_device(*, mps_by_default: bool = False) -> str:
    """DIPTYCH_DEVICE, or the best that there is."""
    if settings.DEVICE == "auto":
        has_mps = mps_by_default and torch.backends.mps.is_available()
        return "cuda" if torch.cuda.is_available() else "mps" if has_mps else "cpu"
    try:
        torch.zeros(1, device=settings.DEVICE)
    except (RuntimeError, AssertionError) as error:
        cause = str(error).splitlines()[0][:200]
        raise InputError(f"DIPTYCH_DEVICE is {settings.DEVICE}, which torch cannot use here: {cause}") from None
    return settings.DEVICE
