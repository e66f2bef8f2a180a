"""What every panel shares: the document, background work, the theme."""
