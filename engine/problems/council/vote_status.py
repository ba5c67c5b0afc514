"""Vote codes, and the status of an ordinance by its vote surplus: its yes votes minus the required votes."""

from engine.table.cells import Array

OFFICER_COUNT = 2  # the chair and the deputy, who do not vote

# The status of an ordinance.
SAFE = "safe"
CLOSE = "close"
LOST = "lost"

# A member's vote. NO and YES equal the cell values in the table.
VOTE_TYPE_COUNT = 3
NO, YES, OTHER = range(VOTE_TYPE_COUNT)

# The reasons that a blank cell may have.
ABSTAINED = "abstained"
ABSENT = "absent"
OTHER_REASON = "other"  # an unknown vote, once the user has specified that no value means no


def classify_surplus(vote_surplus: int) -> str:
    """Return LOST if `vote_surplus` is negative, CLOSE if it is 0 or 1, and otherwise SAFE."""
    if vote_surplus < 0:
        return LOST
    return CLOSE if vote_surplus < OFFICER_COUNT else SAFE


def is_close_vote(vote_surplus: Array) -> Array:
    """Return a mask of the ordinances that pass, but would fail without two of their yes votes."""
    is_close: Array = (vote_surplus >= 0) & (vote_surplus < OFFICER_COUNT)
    return is_close
