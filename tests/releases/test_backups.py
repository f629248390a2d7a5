import io
import json
import os
import stat
from zipfile import ZipFile

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command

from collector.backups import folder as backups
from collector.core import home
from collector.core.errors import InputError
from collector.core.progress import silent
from collector.models import Painting, Release
from collector.pictures.renditions import LARGE
from collector.releases.freezing import freeze
from collector.releases.retraction import retract
from tests.imports.test_pictures import save, scene
from tests.support.gallery import import_rows
from tests.support.importing import store
from tests.support.tabs import Tab


def test_another_installations_backup_is_kept_even_after_an_interrupted_run(gallery, tmp_path, monkeypatch):
    backups.back_up(tmp_path, silent)
    (tmp_path / backups.DRAFT).touch()
    monkeypatch.setattr(backups, "_fingerprint", lambda: "another")
    with pytest.raises(InputError, match="another installation"):
        backups.back_up(tmp_path, silent)


def test_a_release_number_that_was_used_again_is_refused(gallery, tmp_path):
    freeze()
    assert backups.back_up(tmp_path, silent)["files"] == backups.back_up(tmp_path, silent)["files"]
    Release.objects.all().delete()
    import_rows([["Baroque", "p0", "awe", "one more remark", 6]])
    freeze()
    with pytest.raises(InputError, match="a different release 1"):
        backups.back_up(tmp_path, silent)


def test_a_retraction_in_mid_backup_does_not_fail_it(gallery, tmp_path, monkeypatch):
    release, listing = freeze(), backups._files_in_use

    def list_and_retract():
        names = listing()
        retract(release, "Withdrawn text")
        return names

    monkeypatch.setattr(backups, "_files_in_use", list_and_retract)
    backups.back_up(tmp_path, silent)
    assert not default_storage.exists("releases/1/manifest.json")
    assert not list(tmp_path.glob("files/releases/1/*.csv"))


def test_a_backup_of_an_empty_installation_is_refused_as_a_mistake(db, tmp_path):
    with pytest.raises(InputError, match="is empty"):
        backups.back_up(tmp_path, silent)


def test_a_backup_from_the_wrong_data_folder_says_so(gallery, tmp_path):
    Painting.objects.update(digest="f" * 32)
    with pytest.raises(InputError, match="DIPTYCH_HOME"):
        backups.back_up(tmp_path, silent)
    assert not (tmp_path / backups.DATABASE).exists()


def stored_picture(gallery):
    return LARGE.path(gallery[3].digest)


@pytest.mark.parametrize("has_checksums", [True, False])
@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-9], None], ids=["empty", "cut", "gone"])
def test_a_damaged_copy_stops_a_restore_and_the_next_backup_mends_it(gallery, tmp_path, has_checksums, damage):
    freeze()
    backups.back_up(tmp_path, silent)
    if not has_checksums:
        contents = backups._read_contents(tmp_path)
        with ZipFile(tmp_path / backups.DATABASE, "w") as archive:
            archive.writestr(backups.CONTENTS, json.dumps({k: v for k, v in contents.items() if k != "checksums"}))
    for name in (stored_picture(gallery), "releases/1/Contrastive.csv"):
        copy = tmp_path / "files" / name
        copy.write_bytes(damage(copy.read_bytes())) if damage else copy.unlink()
    with pytest.raises(
        InputError, match=f"2 of its files are missing or damaged, such as files/{stored_picture(gallery)}"
    ):
        backups.restore(tmp_path, silent)
    assert backups.back_up(tmp_path, silent)["damaged"] == []
    with pytest.raises(InputError, match="already holds data"):  # so the files have passed
        backups.restore(tmp_path, silent)


@pytest.mark.parametrize("is_gone", [False, True])
def test_a_picture_that_was_damaged_in_storage_is_named_and_an_import_mends_it(db, tmp_path, is_gone):
    save(tmp_path / "pictures/S/a.jpg", scene(77))
    store(tmp_path / "pictures")
    backups.back_up(tmp_path / "earlier", silent)
    name = LARGE.path(Painting.objects.get().digest)
    default_storage.save(name, ContentFile(b""))
    import_rows([["S", "a", "awe", "sun", 1]])
    with pytest.raises(InputError, match=r"S/a\.jpg is damaged"):
        freeze(pictures=True)
    if is_gone:
        default_storage.delete(name)
    assert backups.back_up(tmp_path / "earlier", silent)["damaged"] == []  # its sound copy stays
    with pytest.raises(CommandError, match=f"Damaged files: 1, such as {name}"):
        call_command("backup", tmp_path / "new", stderr=io.StringIO())
    with pytest.raises(InputError, match="missing or damaged"):
        backups.restore(tmp_path / "new", silent)
    assert store(tmp_path / "pictures", mend=True).unchanged == 1
    assert backups.back_up(tmp_path / "new", silent)["damaged"] == []


def test_folders_that_exist_are_closed_to_other_users_and_in_a_shared_one_the_data_is(gallery, tmp_path):
    for name, mode in (("backup", 0o755), ("data", 0o777), ("shared", 0o1777)):
        (tmp_path / name).mkdir()
        (tmp_path / name).chmod(mode)
    backups.back_up(tmp_path / "backup", silent)
    home.prepare(tmp_path / "data")
    for name in ("diptych.sqlite3", "somebody-elses"):
        (tmp_path / "shared" / name).touch()
        (tmp_path / "shared" / name).chmod(0o644)
    usual = os.umask(0o022)
    home.prepare(tmp_path / "shared")
    os.umask(usual)
    inside = {path.name: stat.S_IMODE(path.stat().st_mode) for path in (tmp_path / "shared").iterdir()}
    assert inside == {"diptych.sqlite3": 0o600, "locks": 0o700, "somebody-elses": 0o644}
    assert [stat.S_IMODE(path.stat().st_mode) for path in sorted(tmp_path.iterdir())] == [0o700, 0o700, 0o1777]


def test_a_damaged_release_is_named_breaks_off_its_download_and_can_be_retracted(gallery, admin, tmp_path):
    freeze()
    default_storage.save("releases/1/README.md", ContentFile(b""))
    with pytest.raises(OSError, match="bytes short"):
        b"".join(admin.get("/releases/1/all.zip"))
    default_storage.delete("releases/1/CITATION.bib")
    assert backups.back_up(tmp_path, silent)["damaged"] == ["releases/1/CITATION.bib", "releases/1/README.md"]
    page = Tab.at(admin, "/releases/1/")
    assert "missing or damaged" in page.text
    assert "was retracted" in page.press("Retract", reason="Damaged").text
