"""The exact oracle, the rounding bounds and the Hypothesis strategies."""
