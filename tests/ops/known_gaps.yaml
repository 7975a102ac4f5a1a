# Where the schemas depart from ONNX's definitions, as patterns for what onnx_definitions.py prints.
- reason: These forms were replaced by opset 6, and are refused.
  gaps:
    - "*-1 attribute consumed_inputs is missing"
    - Cast-1 is missing
    - Concat-1 is missing
    - Pad-1 is missing
    - Tile-1 is missing
    - Split-1 input split lacks *

- reason: ONNX marks these as optional, but the op means nothing without them.
  gaps:
    - FeatureVectorizer-1 attribute inputdimensions must be optional
    - LinearRegressor-1 attribute coefficients must be optional
    - LpPool-1 attribute kernel_shape must be optional
    - Reshape-1 attribute shape must be optional
    - SVM*-1 attribute coefficients must be optional
    - SVM*-1 attribute rho must be optional
    - TreeEnsemble-5 attribute n_targets must be optional
    - TreeEnsemble*-[13] attribute nodes_* must be optional
    - TreeEnsembleClassifier-[13] attribute class_* must be optional
    - TreeEnsembleRegressor-[13] attribute target_* must be optional

- reason: The default is the same, but is spelt another way or is filled in by the body.
  gaps:
    - GRU-1 attribute direction must default to b'foward'
    - GridSample-16 attribute mode must default to b'bilinear'
    - RNN-* attribute activations must default to *Tanh*Tanh*
    - Selu-1 attribute alpha must default to 1.6732*
    - Selu-1 attribute gamma must default to 1.0506*

- reason: Before opset 7, Dropout is taken to be in inference, as ONNX Runtime takes it.
  gaps:
    - Dropout-[16] attribute is_test must default to 0

- reason: ONNX allows every type here, but bools and strings have no sum and complex numbers no order.
  gaps:
    - Col2Im-18 * lacks bool
    - Col2Im-18 * lacks string
    - Unique-* lacks complex*
