"""Autosave of tables between runs, and recovery of replaced tables."""
