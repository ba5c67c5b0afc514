"""A second definition of a threshold would silently replace the first."""

import ast
from collections import Counter
from pathlib import Path

import engine


def test_no_threshold_is_defined_twice():
    paths = list(Path(engine.__file__).parent.rglob("thresholds.py"))
    assert paths
    for path in paths:
        nodes = ast.walk(ast.parse(path.read_text("utf-8")))
        names = Counter(node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store))
        assert [name for name, count in names.items() if count > 1] == [], path
