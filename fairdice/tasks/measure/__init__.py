"""`measure`: a real die's odds, and its printer's errors, from its widths."""
