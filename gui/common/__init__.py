"""Widgets and services that all GUI packages share. Nothing here depends on a document or a page."""
