"""Which of the listed conventions a function follows, once it can be called."""
