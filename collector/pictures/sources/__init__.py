"""The places that pictures come from. `base.py` says what a source supplies, and `registry.py` lists them."""
