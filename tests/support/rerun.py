"""Which database tests `make test` runs again on PostgreSQL. `make test-long` runs the others there."""

from tests.support.site import ROOT

# Raw SQL, locks, constraints, JSON, ordering and exports can differ between the databases.
FOLDERS = ["balance", "collecting", "crowd", "releases", "workers"]
OTHER_FILES = [
    "annotation_ui/test_console.py",
    "annotations/test_annotations.py",
    "annotations/test_overlaps.py",
    "imports/test_details.py",
    "languages/test_cultures.py",
]
# These are about arrays, cookies, links and files, and the others run their queries.
LEFT_OUT = [
    "balance/test_blind_check.py",
    "balance/test_simulation.py",
    "collecting/test_study_file.py",
    "crowd/test_one_browser.py",
    "crowd/test_recruiters.py",
    "crowd/test_trials.py",
    "releases/test_backups.py",
    "releases/test_formats.py",
    "releases/test_freezing.py",
    "releases/test_kept_columns.py",
    "releases/test_own_labels.py",
    "releases/test_publishing.py",
    "releases/test_round_trip.py",
    "releases/test_splits.py",
]

TESTS = ROOT / "tests"
_in_folders = {path for folder in FOLDERS for path in (TESTS / folder).rglob("test_*.py")}
FILES = sorted((_in_folders - {TESTS / name for name in LEFT_OUT}) | {TESTS / name for name in OTHER_FILES})
