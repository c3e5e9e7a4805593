"""Clones with more capacity than the operator model has: wide, chunked and discrete."""
