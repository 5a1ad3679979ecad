"""The authors' drivers: from a table of observations to labels."""
