"""Who is speaking, and the voice that answers them."""
