"""Page layout and printing of reports."""
