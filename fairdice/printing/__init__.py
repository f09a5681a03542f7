"""Numbering, engraving and printable files."""
