"""What users store: saved files and links. Every released version must keep opening."""
