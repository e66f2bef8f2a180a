"""Small general-purpose widgets."""
