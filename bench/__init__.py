"""Benchmark models, and the tools that time and check fusec on them."""
