"""The installations that released versions left, in tests/stored."""

import tarfile

from tests.support.site import ROOT


def unpack(name, folder):
    with tarfile.open(ROOT / f"tests/stored/{name}.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder
