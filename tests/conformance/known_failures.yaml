# The cases that fail, as patterns for SUITE/NAME. Every case that a pattern matches must fail with
# a message, on every engine, and every other case must pass.
- reason: There are no string tensors.
  cases:
    - node/test_ai_onnx_ml_label_encoder_string_*
    - node/test_ai_onnx_ml_label_encoder_tensor_*
    - node/test_equal_string*
    - node/test_regex_full_match_*
    - node/test_string_*
    - node/test_strnormalizer_*
    - simple/test_strnorm_*

- reason: Decoding an image needs a codec library, and generated code links only libm.
  cases:
    - node/test_image_decoder_*

- reason: The Gradient op differentiates a graph, and fusec only runs one.
  cases:
    - simple/test_gradient_*

- reason: The expected values are draws from numpy's generator, and ONNX does not specify one.
  cases:
    - node/test_bernoulli*
    - node/test_training_dropout
    - node/test_training_dropout_default
    - node/test_training_dropout_default_mask
    - node/test_training_dropout_mask

- reason: >-
    Where the exact result is 0, the expected value is a rounding error of 1.9e-7, which is beyond
    the absolute tolerance of 1e-7.
  cases:
    - node/test_dft_inverse
    - node/test_dft_inverse_opset19

- reason: >-
    The expected values align the corners of a fractional output length. fusec aligns those of the
    actual output, as PyTorch and ONNX Runtime do.
  cases:
    - node/test_resize_downsample_scales_cubic_align_corners
    - node/test_resize_downsample_scales_linear_align_corners
