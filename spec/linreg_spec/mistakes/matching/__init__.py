"""Which mistake of the catalogue, if any, accounts for what some code returns."""
