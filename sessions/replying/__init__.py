"""From a reason to speak to a reply that has been heard."""
