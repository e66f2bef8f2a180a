"""The formula, its parameters and the optimizer."""
