"""An action's arguments, from the caller's words."""
