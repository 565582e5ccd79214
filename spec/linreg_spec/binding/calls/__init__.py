"""How to call a definition with the laws' inputs, and where its result is."""
