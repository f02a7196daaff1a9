"""What a session is told and what it tells, whatever the wire format."""
