"""docs/api.ipynb, against a served site that begins empty."""

import os
import shutil

import nbformat
import pytest
from nbclient import NotebookClient

from collector.demo.collection import write_collection
from tests.support.people import Person
from tests.support.site import ROOT, read_csv


@pytest.mark.long
def test_the_notebook_goes_from_an_empty_installation_to_an_open_study(site, tmp_path):
    pictures, table = write_collection(tmp_path, 30)
    shutil.make_archive(tmp_path / "paintings", "zip", pictures)
    imported = len(read_csv(table.rename(tmp_path / "annotations.csv")))
    site.run("create_user", "curator")
    token = site.run("create_token", "curator", "--scope", "write").stdout.splitlines()[-1]
    site.serve()

    def printed():
        notebook = nbformat.read(ROOT / "docs/api.ipynb", as_version=4)
        assert not any(cell.get("outputs") for cell in notebook.cells)
        own = {"DIPTYCH_URL": site.url, "DIPTYCH_TOKEN": token, "IPYTHONDIR": str(tmp_path / "ipython")}
        NotebookClient(notebook, timeout=600).execute(cwd=tmp_path, env=os.environ | own)
        outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
        return "".join(output.text for output in outputs if output.get("name") == "stdout").splitlines()

    invitation, live, released = printed()
    assert (live, released) == (f"{imported} annotations", f"Release 1 holds {imported} annotations")

    someone = Person(site.url)
    someone.join(invitation.split()[-1])
    someone.answer()
    assert printed() == [invitation, f"{imported + 1} annotations", released]
