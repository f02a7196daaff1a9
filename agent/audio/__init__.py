"""Samples, files and signal processing, with no model."""
