"""Trains captioning models on a release, and scores them."""
