"""Exact distributions and dice notation."""
