"""Run the laws, collect the results, and name the mistake."""
