"""The ways to make a family's die fair. A family names one, or else gets the general search."""
