"""Set-up, bundling and packaging. Start with `dev.py`."""
