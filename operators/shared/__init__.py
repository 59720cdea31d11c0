"""What several operators share. Unlike their own modules, these may import numpy at once."""
