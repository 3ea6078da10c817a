"""Players in processes of their own: starting, limiting, timing and speaking to them."""
