"""The peers of requirements-peers.txt that need a model in a form of their own."""
