"""The interfaces that each problem implements: problems, questions, settings, solutions and explanations."""
