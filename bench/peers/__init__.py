"""The peers of requirements-peers.txt that need a model, or a caller, of their own."""
