"""`fit_mbhc`: its search for a start, and its result."""
