# The cases that fail, as patterns for SUITE/NAME. Every case that a pattern matches must fail with
# a message, on every engine, and every other case must pass.
- reason: Regular expressions and letter case need libraries, and generated code links only libm.
  cases:
    - node/test_regex_full_match_*
    - node/test_strnormalizer_export_monday_*sintive_[lu]*
    - node/test_strnormalizer_export_monday_empty_output
    - simple/test_strnorm_model_monday_*sintive_[lu]*
    - simple/test_strnorm_model_monday_empty_output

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
    The expanded graph takes the logarithm of a sum that its type rounds to 1, and the expected value
    is that of exact arithmetic. LogSoftmax itself, and its expansion at opset 29, pass.
  cases:
    - node/test_logsoftmax_small_log_probability_float[36]*_expanded
    - node/test_logsoftmax_small_log_probability_float[36]*_expanded_ver18

- reason: >-
    Two values are two f16 steps from those expected, where the tolerance allows one. The reference
    rounds to f16 within its softmax, and fusec does not.
  cases:
    - node/test_attention_4d_causal_fp16

- reason: >-
    The expected values count as padding what a last window overhangs, though the node has no pads.
    ONNX Runtime leaves it out, as fusec does.
  cases:
    - node/test_averagepool_3d_dilations_large_count_include_pad_is_1_ceil_mode_is_True
