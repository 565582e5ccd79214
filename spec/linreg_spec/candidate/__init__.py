"""The checker's side: one interface to any implementation, and the conventions it follows."""
