def fee(grams):
    """The price of sending a parcel, in cents."""
    if grams == 0:
        return 0
    return min(300 + grams // 10, 2000)
