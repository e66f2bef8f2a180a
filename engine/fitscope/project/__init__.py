"""The user's work as one immutable document, and its file."""
