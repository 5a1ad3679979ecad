"""The default fits, which search for a good start and then run the unchanged ports from it."""
