"""Keeps the results of the benchmark in one file, and writes the docs' tables from it."""
