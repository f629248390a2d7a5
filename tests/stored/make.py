"""Stores a small installation of this version: `python -m tests.stored.make tests/stored/format-N.tar.xz`."""

import sys
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.people import Person
from tests.support.site import Site


def anonymous(entry):
    return entry.replace(uid=0, gid=0, uname="", gname="", deep=False)


def main(target):
    with TemporaryDirectory() as folder, tarfile.open(target, "x:xz") as archive:
        site = Site(Path(folder)).seed(size=30)
        link = site.study("--tasks-per-visit", 3, "--pay", "1.25")
        site.run("create_user", "keeper")
        site.serve()
        try:
            for _ in range(2):
                someone = Person(site.url)
                someone.join(link)
                someone.answer(choice="none")
                someone.work()
        finally:
            site.close()
        site.run("release")
        site.run("export", site.folder / "expected", "--only", "artemis")
        site.run("backup", site.folder / "backup")
        site.query("PRAGMA wal_checkpoint(TRUNCATE)")
        for name in ("home/diptych.sqlite3", "home/secret-key", "home/files", "backup", "expected"):
            archive.add(site.folder / name, name, filter=anonymous)


if __name__ == "__main__":
    main(sys.argv[1])
