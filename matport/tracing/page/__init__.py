"""The page that steps through a trace. Python gathers its data, and the scripts here show it."""
