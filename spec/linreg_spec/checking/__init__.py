"""Run the laws, and decide the verdict."""
