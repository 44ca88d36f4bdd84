def isStraight(hand):
    """Return True if hand is a straight, and False otherwise. Leave hand as it is."""
    # Use min, max and .count on the face values. There is no need to sort them.
