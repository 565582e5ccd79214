"""The ways to descend: each with its rule, its exact path, its bound and its conventions."""
