"""One question per file, each answered with a report."""
