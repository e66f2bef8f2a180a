"""Files that ship with Fitscope: examples, the model library, help and icons."""
