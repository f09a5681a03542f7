"""Closed-form face probabilities, one model a file."""
