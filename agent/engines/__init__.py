"""One adapter a model. Model libraries are imported here only, and only when configured."""
