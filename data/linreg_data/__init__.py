"""The article's figures and stand-in rows, the JSON Schemas and the test vectors."""
