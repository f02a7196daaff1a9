"""From what the caller said to the actions that are sent. docs/deciding.md has the steps."""
