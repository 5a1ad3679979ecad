"""Recorded MATLAB calls, their replay, and the comparison of results."""
