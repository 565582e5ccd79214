class UsageError(ValueError):
    """Bad input from the user. The command line prints the message alone and exits 2."""
