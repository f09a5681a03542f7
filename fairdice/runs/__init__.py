"""Seeded chunks of tosses: where they run and where they are kept."""
