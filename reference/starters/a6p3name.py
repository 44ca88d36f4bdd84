def isStraight(hand):
    """Return True if hand is a straight, and False otherwise. Leave hand as it is."""
    # Sort the face values, then compare them with a list built by range.
