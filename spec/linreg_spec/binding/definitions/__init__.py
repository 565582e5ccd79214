"""The role of each definition, from its calls and their runs, and who is to blame."""
