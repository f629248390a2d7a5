"""Any table file, however it was saved, as text columns."""
