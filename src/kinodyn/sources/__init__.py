"""Live devices: their wire formats, and simulators that speak them."""
