"""Measurements of the checker's two promises. `docs/evidence.md` gives the figures."""
