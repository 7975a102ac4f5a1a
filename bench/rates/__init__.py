"""Measures the rates of ir/target/machine.h on this processor."""
