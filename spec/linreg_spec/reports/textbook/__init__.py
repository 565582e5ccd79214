"""What the specification teaches with, beside the laws: code, worked examples and figures."""
