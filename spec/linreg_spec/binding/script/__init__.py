"""What a program does besides its definitions: its loops, scalings, predictions and errors."""
