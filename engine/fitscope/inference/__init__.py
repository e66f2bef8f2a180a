"""What the data say about the parameters, beyond their best values."""
