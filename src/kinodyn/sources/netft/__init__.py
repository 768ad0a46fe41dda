"""ATI's Net F/T force sensor box."""
