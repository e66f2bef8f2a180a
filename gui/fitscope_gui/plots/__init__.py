"""The plots, and the layers that they are drawn from."""
