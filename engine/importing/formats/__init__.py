"""Readers that convert a file's bytes or pasted text to sheets of raw cells. `registry.py` lists the formats."""
