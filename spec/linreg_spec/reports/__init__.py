"""Everything that is written for a reader: reports in each format, and the specification."""
