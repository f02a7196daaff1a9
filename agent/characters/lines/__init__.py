"""Written lines, and the cues for those that the model words."""
