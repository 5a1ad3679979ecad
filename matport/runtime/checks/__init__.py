"""The checks that each port makes of its arguments."""
