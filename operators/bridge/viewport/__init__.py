"""What the viewport and the sidebar show and pick, worked out from takes."""
