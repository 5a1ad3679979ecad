"""What a port and its original compute at each line."""
