"""The pages that crowd workers see."""
