"""The frame of the window, with the places that features fill."""
