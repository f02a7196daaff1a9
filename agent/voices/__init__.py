"""Telling speakers apart, and choosing a voice to answer in."""
