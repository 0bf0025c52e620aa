"""Rows: how they are read, what of them is published, and what a rerun does."""
