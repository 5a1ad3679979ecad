""".mat files and tables, in and out."""
