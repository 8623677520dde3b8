"""What each object shows of itself: the queries behind its plots, cards and linked view."""
