"""Utilities for all other layers: errors, limits, text formatting, files, progress and parallelism."""
