"""The registry that maps each problem to the specification of its page."""

from engine.problems.council import COUNCIL
from engine.problems.skyscrapers import SKYSCRAPERS
from engine.problems.trees import TREES
from engine.problems.weights import WEIGHTS
from gui.problems import council, skyscrapers, trees, weights

PAGE_SPECS = {
    COUNCIL: council.PAGE_SPEC,
    WEIGHTS: weights.PAGE_SPEC,
    TREES: trees.PAGE_SPEC,
    SKYSCRAPERS: skyscrapers.PAGE_SPEC,
}
