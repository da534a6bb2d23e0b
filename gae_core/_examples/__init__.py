"""What the pages show on first load."""
