"""The Starlette app, its routes and wire formats, and the page."""
