"""The editable table: its model, view, cell editing, commands and contest text editor."""
