import pytest
from django.core.files.storage import default_storage

from collector.backups import folder as backups
from collector.errors import InputError
from collector.models import Release
from collector.progress import silent
from collector.releases.freezing import freeze
from collector.releases.shelf import retract
from tests.support.gallery import import_rows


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


def test_a_backup_from_the_wrong_data_folder_says_so(gallery, tmp_path, monkeypatch):
    monkeypatch.setattr(backups, "_files_in_use", lambda: ["pictures/elsewhere.jpg"])
    with pytest.raises(InputError, match="DIPTYCH_HOME"):
        backups.back_up(tmp_path, silent)
    assert not (tmp_path / backups.DATABASE).exists()
