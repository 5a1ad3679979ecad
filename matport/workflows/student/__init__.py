"""`fit_smm`: its search for a start, and its result."""
