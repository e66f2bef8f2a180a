"""The Fitscope window. It shows and edits a Document; all mathematics is the engine's."""
