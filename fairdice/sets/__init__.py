"""Labelled sets of dice: verify, search, construct."""
