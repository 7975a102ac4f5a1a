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

- reason: The expected masks come from numpy's generator, and ONNX does not specify one.
  cases:
    - node/test_training_dropout
    - node/test_training_dropout_default*
    - node/test_training_dropout_mask
