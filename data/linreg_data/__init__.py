"""The article's figures and stand-in rows, the JSON Schemas and the test vectors."""

from .article import ARTICLE_ERRORS, load_article

__all__ = ["ARTICLE_ERRORS", "load_article"]
