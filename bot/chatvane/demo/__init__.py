"""A fictional community, replayed through the real pipeline."""
