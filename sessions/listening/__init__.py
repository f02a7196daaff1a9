"""From the microphone to the caller's turns."""
