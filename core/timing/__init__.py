"""Changes of time: maps, resampling and frame rates."""
