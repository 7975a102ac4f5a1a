"""A small language model, and the runtimes that read tokens with it."""
