"""Read a text table of numbers as people, spreadsheets and MATLAB save it."""
