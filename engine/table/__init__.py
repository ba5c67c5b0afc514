"""The immutable table model: exact cells, `TableData`, and undoable edits."""
