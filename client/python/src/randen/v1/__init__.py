"""Generated from proto/randen/v1 by ./dev generate."""
