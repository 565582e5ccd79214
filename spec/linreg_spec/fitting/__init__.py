"""A user's table in, a fitted model and advice out."""
