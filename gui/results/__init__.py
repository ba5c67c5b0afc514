"""Widgets that show the answers and their explanations."""
