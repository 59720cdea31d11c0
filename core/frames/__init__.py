"""Values and masks over frames: smoothing them, and finding runs in them."""
