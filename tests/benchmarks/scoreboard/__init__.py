"""Measure import accuracy on seeded tables. Imports are relative, so that a copy also runs on another checkout."""
