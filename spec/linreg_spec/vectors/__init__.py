"""Test vectors: fixed cases with exact results, for a project that runs no Python."""

from linreg_spec.vectors.files import is_vector_file, vector_files

__all__ = ["is_vector_file", "vector_files"]
