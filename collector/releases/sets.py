"""The names of the sets in a release."""

TRAINING_SETS = ("new", "old_full", "full_combined", "old_small", "combined", "old_large")
TEST_SETS = ("test_new", "test_ref", "test_old", "test_all", "test_40")
SETS = (*TRAINING_SETS, "val", *TEST_SETS)
