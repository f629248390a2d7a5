"""Flags: signs of careless or dishonest work. They sort the review queue, and decide nothing.

To add one, write a function in `detectors` or `authorship`, add its kind to `Flag.Kind`,
and list both in `registry.DETECTORS`.
"""
