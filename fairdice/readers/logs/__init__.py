"""Logs of real rolls. A log is read by one of a few rules, or refused with what would settle it.

`source` opens it as a `table`, or as `chat`. `layout` finds the rolls, or `counts` the counts. `collect`
gathers each die's results, and `dice` says which die they are of.
"""
