"""The parts of the benchmark. Each module defines a `SECTION`, and its docstring is the method."""
