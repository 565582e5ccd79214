"""The search for a fix: the edits to try, and the goals that score them."""
