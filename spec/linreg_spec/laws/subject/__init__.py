"""What a law is about: functions in the reference's terms, and the runs that a program made."""
