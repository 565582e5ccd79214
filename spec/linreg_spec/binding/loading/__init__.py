"""From what the user names to facts about it: the files, the process, and its replies."""
