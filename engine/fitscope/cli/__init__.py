"""The `fitscope-fit` command."""
