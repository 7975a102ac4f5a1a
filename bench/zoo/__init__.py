"""Real models as users get them, each with data of several shapes and ONNX Runtime's outputs.

A model's packages are imported only when it is made, so a cached model needs none of them.
"""
