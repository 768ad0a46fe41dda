"""Libraries of solved cases, and the regressions fitted to them."""
