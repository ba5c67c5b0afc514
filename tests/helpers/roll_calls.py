"""Sample roll calls, and the reference definition of each voting rule."""

from fractions import Fraction

import pytest
from hypothesis import strategies as st

from tests.helpers.tables import grid_strategy

ROLL_CALL = "Member,20,39,Pool,Trams\nAna,Yes,Yes,Yes,No\nBo,Yes,No,Yes,Absent\nCy,Yes,Absent,Yes,No\n"
ROLL_CALL += "Dai,No,Yes,Yes,Yes\nEli,Abstain,No,Yes,\n"

# For each value of the setting, whether an ordinance with these counts passes.
RULE_PREDICATES = {
    "majority": lambda yes, no, seat_count: yes > no,
    "absolute": lambda yes, no, seat_count: 2 * yes > seat_count,
    "2/3 voting": lambda yes, no, seat_count: yes >= max(1, Fraction(2, 3) * (yes + no)),
    "60% voting": lambda yes, no, seat_count: yes >= max(1, Fraction(3, 5) * (yes + no)),
    "1/2 voting": lambda yes, no, seat_count: yes >= max(1, no),
    "1/4 voting": lambda yes, no, seat_count: yes >= max(1, Fraction(yes + no, 4)),
    "0% voting": lambda yes, no, seat_count: yes >= 1,
    "100% voting": lambda yes, no, seat_count: yes >= 1 and no == 0,
    "contest": lambda yes, no, seat_count: yes >= seat_count // 2,
}


parametrize_rules = pytest.mark.parametrize("rule", RULE_PREDICATES)


# Vote matrices with and without blanks (None).
ROLL_CALL_STRATEGY = grid_strategy(st.sampled_from([0, 1, None]), rows=(2, 7)) | grid_strategy(
    st.integers(0, 1), rows=(2, 7)
)
