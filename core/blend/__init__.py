"""New motion from two or more takes on one body: blends, transitions and loops."""
