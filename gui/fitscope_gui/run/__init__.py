"""Running a fit: the engine thread, its pace, and the controls and banner that follow it."""
