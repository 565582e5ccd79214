"""The evidence on the methods other than plain batch descent."""
