"""From facts about a program to subjects for the laws: declared, observed or searched."""
