"""`fit`: the fair member of a family that is written in Python."""
