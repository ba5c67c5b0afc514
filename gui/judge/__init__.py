"""Dialogs that generate inputs, check outputs, show hints, and run, stress-test and grade programs."""
