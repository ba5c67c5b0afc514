"""Naive forms of the tall and the wide algorithm, which the walkthrough shows. `solver` has the optimized forms.

The *tall* algorithm, for many students, compares adjacent groups of equal score in each subject's sorted order. The
*wide* algorithm, for many subjects, computes the lead of every pair of students once.
"""

from fractions import Fraction
from itertools import groupby, pairwise
from typing import NamedTuple

from engine.problems.weights.modular import MODULUS

type IntegerRows = list[list[int]]  # one row for each student
type TieGroup = list[int]  # students with the same score in one subject


class AdjacentGroups(NamedTuple):
    """A tie group and the next higher one, with their gap and the largest lead of the lower over the higher."""

    lower_group: TieGroup
    higher_group: TieGroup
    gap: int
    lead: int

    @property
    def weight(self) -> Fraction:
        """The minimum weight that keeps the two groups in order."""
        return Fraction(self.lead, self.lead + self.gap)


def group_by_score(scores: IntegerRows, subject: int) -> list[TieGroup]:
    """Group the students by their score in `subject`, in ascending order."""

    def get_score(student: int) -> int:
        return scores[student][subject]

    return [list(group) for _, group in groupby(sorted(range(len(scores)), key=get_score), get_score)]


def compute_group_leads(scores: IntegerRows, lower_group: TieGroup, higher_group: TieGroup) -> list[int]:
    """Return, for each subject, the maximum score of `lower_group` minus the minimum score of `higher_group`."""
    maxima = map(max, zip(*(scores[student] for student in lower_group), strict=True))
    minima = map(min, zip(*(scores[student] for student in higher_group), strict=True))
    return [maximum - minimum for maximum, minimum in zip(maxima, minima, strict=True)]


def build_lead_table(scores: IntegerRows) -> IntegerRows:
    """Return each student's largest lead over each other student in any subject, or 0.

    No subject has to be excluded: where a student is behind, the difference is negative and never the lead.
    """
    students = range(len(scores))
    return [[max(0, *compute_group_leads(scores, [lower], [higher])) for higher in students] for lower in students]


def find_adjacent_groups(
    scores: IntegerRows, subject: int, lead_table: IntegerRows | None = None
) -> list[AdjacentGroups]:
    """Return each pair of adjacent tie groups in `subject`, with its gap and lead.

    Use the wide algorithm if `lead_table` is given, and otherwise the tall one.
    """
    pairs = []
    for lower_group, higher_group in pairwise(group_by_score(scores, subject)):
        if lead_table:
            lead = max(lead_table[lower][higher] for lower in lower_group for higher in higher_group)
        else:
            lead = max(0, *compute_group_leads(scores, lower_group, higher_group))
        gap = scores[higher_group[0]][subject] - scores[lower_group[0]][subject]
        pairs.append(AdjacentGroups(lower_group, higher_group, gap, lead))
    return pairs


def compute_min_weight(pairs: list[AdjacentGroups]) -> Fraction:
    """Return the minimum weight that keeps all `pairs` in order."""
    return max((pair.weight for pair in pairs), default=Fraction(0))


def compute_modular_inverse(denominator: int) -> int:
    """Invert `denominator` by Fermat's little theorem. Return 0 for a multiple of MODULUS, which has no inverse."""
    return pow(denominator, MODULUS - 2, MODULUS)


def compute_modular_value(weight: Fraction) -> int | None:
    """Return `weight` modulo MODULUS, or None if its denominator has no inverse."""
    if weight.denominator % MODULUS == 0:
        return None
    return weight.numerator * compute_modular_inverse(weight.denominator) % MODULUS
