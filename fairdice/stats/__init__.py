"""Counts and what they show; the same for simulated and real tosses."""
