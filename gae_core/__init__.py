"""GAE Lab."""
