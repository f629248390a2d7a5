"""The sets in a release, and what each holds."""

TRAINING_SETS = ("new", "old_full", "full_combined", "old_small", "combined", "old_large")
TEST_SETS = ("test_new", "test_ref", "test_old", "test_all", "test_40")
SETS = (*TRAINING_SETS, "val", *TEST_SETS)
SET_MEANINGS = {
    "new": "Contrastive training rows",
    "old_full": "First-impression training rows",
    "full_combined": "new and old_full",
    "old_small": "A sample of old_full, the size of new",
    "combined": "new and old_small",
    "old_large": "A sample of old_full, twice the size of new, or all of it",
    "val": "Validation rows of both versions",
    "test_new": "Contrastive test rows",
    "test_ref": "First-impression test rows",
    "test_old": "The rows of half of test_ref's paintings",
    "test_all": "test_new and test_old",
    "test_40": "First impressions of the paintings set aside",
}
