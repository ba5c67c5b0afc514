"""Classification and parsing of raw cells as numbers, votes or missing values."""
