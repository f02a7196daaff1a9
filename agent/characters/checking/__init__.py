"""What `antiphon check` and `antiphon eval` know of agent and case files."""
