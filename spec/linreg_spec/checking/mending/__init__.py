"""From a failing check to a proven fix, and to the blame that it settles."""
