"""Opens files, pastes text and shows the import preview."""
