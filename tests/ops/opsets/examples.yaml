# Worked examples for the dialects caffe2, torch, mil and ge.
# Each entry applies one operator once.
#   attrs    attributes left out take their defaults
#   inputs   in the operator's order; data is flat and row-major; shape [] is a scalar;
#            a complex element is a pair [re, im]; .nan, .inf and -.inf are the special floats;
#            64-bit integers must be read exactly, not through a double
#   outputs  the expected results; or `error`: the operator must be rejected, at compile time or
#            at run time. The text says why, and `message` is a part of what fusec must say
#   source   upstream: numbers from the upstream documentation; computed: from a NumPy model of the rules
# Types and shapes must match exactly, and so must integers and booleans. NaN matches NaN, an infinity
# matches itself, and the sign of a zero is not compared. Other floats match if
# |got - want| <= tol * max(1, |want|), with tol 1e-5 for f32 and c64 and 1e-12 for f64 and c128;
# f16 results must match exactly.

- dialect: caffe2
  op: Add
  source: upstream
  attrs: {}
  inputs:
    - {dtype: i64, shape: [2, 2], data: [1, 2, 3, 4]}
    - {dtype: i64, shape: [2, 2], data: [5, 6, 7, 8]}
  outputs:
    - {dtype: i64, shape: [2, 2], data: [6, 8, 10, 12]}

- dialect: caffe2
  op: Add
  source: computed
  note: "broadcast=0 is NumPy broadcasting"
  attrs: {}
  inputs:
    - {dtype: f32, shape: [2, 1], data: [1.0, 2.0]}
    - {dtype: f32, shape: [3], data: [10.0, 20.0, 30.0]}
  outputs:
    - {dtype: f32, shape: [2, 3], data: [11.0, 21.0, 31.0, 12.0, 22.0, 32.0]}

- dialect: caffe2
  op: Add
  source: computed
  attrs: {broadcast: 1, axis: 1}
  inputs:
    - {dtype: f32, shape: [2, 3, 2], data: [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0, 11.0]}
    - {dtype: f32, shape: [3], data: [10.0, 20.0, 30.0]}
  outputs:
    - {dtype: f32, shape: [2, 3, 2], data: [10.0, 11.0, 22.0, 23.0, 34.0, 35.0, 16.0, 17.0, 28.0, 29.0, 40.0, 41.0]}

- dialect: caffe2
  op: Add
  source: computed
  note: "one element is a scalar at any rank and axis"
  attrs: {broadcast: 1, axis: 5}
  inputs:
    - {dtype: i32, shape: [2, 3], data: [0, 1, 2, 3, 4, 5]}
    - {dtype: i32, shape: [1, 1, 1], data: [7]}
  outputs:
    - {dtype: i32, shape: [2, 3], data: [7, 8, 9, 10, 11, 12]}

- dialect: caffe2
  op: Add
  source: computed
  attrs: {broadcast: 1, axis_str: "C"}
  inputs:
    - {dtype: f32, shape: [1, 2, 2, 2], data: [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]}
    - {dtype: f32, shape: [2], data: [100.0, 200.0]}
  outputs:
    - {dtype: f32, shape: [1, 2, 2, 2], data: [100.0, 101.0, 102.0, 103.0, 204.0, 205.0, 206.0, 207.0]}

- dialect: caffe2
  op: Add
  source: computed
  note: "wraps"
  attrs: {}
  inputs:
    - {dtype: i32, shape: [2], data: [2147483647, -2147483648]}
    - {dtype: i32, shape: [2], data: [1, -1]}
  outputs:
    - {dtype: i32, shape: [2], data: [-2147483648, 2147483647]}

- dialect: caffe2
  op: Add
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [0, 3], data: []}
    - {dtype: f32, shape: [1, 3], data: [1.0, 2.0, 3.0]}
  outputs:
    - {dtype: f32, shape: [0, 3], data: []}

- dialect: caffe2
  op: Add
  source: computed
  attrs: {broadcast: 1}
  inputs:
    - {dtype: f32, shape: [2, 3, 2], data: [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0, 11.0]}
    - {dtype: f32, shape: [2, 1, 2], data: [0.0, 1.0, 2.0, 3.0]}
  error: "an inner 1 does not stretch in legacy mode"
  message: "does not fit"

- dialect: caffe2
  op: Add
  source: computed
  attrs: {broadcast: 1}
  inputs:
    - {dtype: f32, shape: [2], data: [1.0, 2.0]}
    - {dtype: f32, shape: [2, 2], data: [0.0, 1.0, 2.0, 3.0]}
  error: "rank of B is above rank of A in legacy mode"
  message: "higher rank"

- dialect: caffe2
  op: Add
  source: computed
  attrs: {broadcast: 1, axis: -2}
  inputs:
    - {dtype: f32, shape: [2, 3], data: [0.0, 1.0, 2.0, 3.0, 4.0, 5.0]}
    - {dtype: f32, shape: [2], data: [1.0, 2.0]}
  error: "-1 is the only negative axis"
  message: "axis -2 is out of range"

- dialect: caffe2
  op: Add
  source: computed
  attrs: {broadcast: 1, axis: 1, axis_str: "C"}
  inputs:
    - {dtype: f32, shape: [2, 2], data: [0.0, 1.0, 2.0, 3.0]}
    - {dtype: f32, shape: [2], data: [1.0, 2.0]}
  error: "axis and axis_str are both given"
  message: "both given"

- dialect: caffe2
  op: Add
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [1], data: [1.0]}
    - {dtype: f64, shape: [1], data: [1.0]}
  error: "input types differ"
  message: "must be f32"

- dialect: caffe2
  op: Sub
  source: upstream
  attrs: {}
  inputs:
    - {dtype: i64, shape: [2, 2], data: [10, 12, 4, 14]}
    - {dtype: i64, shape: [2, 2], data: [5, 16, 1, 19]}
  outputs:
    - {dtype: i64, shape: [2, 2], data: [5, -4, 3, -5]}

- dialect: caffe2
  op: Sub
  source: computed
  attrs: {broadcast: 1}
  inputs:
    - {dtype: f32, shape: [2, 3], data: [0.0, 1.0, 2.0, 3.0, 4.0, 5.0]}
    - {dtype: f32, shape: [3], data: [1.0, 2.0, 3.0]}
  outputs:
    - {dtype: f32, shape: [2, 3], data: [-1.0, -1.0, -1.0, 2.0, 2.0, 2.0]}

- dialect: caffe2
  op: Sub
  source: computed
  note: "axis is ignored without broadcast"
  attrs: {axis: 0}
  inputs:
    - {dtype: f32, shape: [2, 2], data: [0.0, 1.0, 2.0, 3.0]}
    - {dtype: f32, shape: [2], data: [10.0, 20.0]}
  outputs:
    - {dtype: f32, shape: [2, 2], data: [-10.0, -19.0, -8.0, -17.0]}

- dialect: caffe2
  op: Mul
  source: upstream
  attrs: {}
  inputs:
    - {dtype: i64, shape: [2, 2], data: [1, 2, 3, 4]}
    - {dtype: i64, shape: [2, 2], data: [5, 6, 7, 8]}
  outputs:
    - {dtype: i64, shape: [2, 2], data: [5, 12, 21, 32]}

- dialect: caffe2
  op: Mul
  source: computed
  note: "leading and trailing 1s stretch"
  attrs: {broadcast: 1}
  inputs:
    - {dtype: f64, shape: [2, 2, 3], data: [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0, 11.0]}
    - {dtype: f64, shape: [1, 2, 1], data: [1.0, -1.0]}
  outputs:
    - {dtype: f64, shape: [2, 2, 3], data: [0.0, 1.0, 2.0, -3.0, -4.0, -5.0, 6.0, 7.0, 8.0, -9.0, -10.0, -11.0]}

- dialect: caffe2
  op: Div
  source: upstream
  attrs: {}
  inputs:
    - {dtype: i64, shape: [2, 2], data: [18, 8, 2, 9]}
    - {dtype: i64, shape: [2, 2], data: [9, 2, 3, 2]}
  outputs:
    - {dtype: i64, shape: [2, 2], data: [2, 4, 0, 4]}

- dialect: caffe2
  op: Div
  source: computed
  attrs: {}
  inputs:
    - {dtype: i32, shape: [5], data: [7, -7, 7, -7, -2147483648]}
    - {dtype: i32, shape: [5], data: [2, 2, -2, -2, -1]}
  outputs:
    - {dtype: i32, shape: [5], data: [3, -3, -3, 3, -2147483648]}

- dialect: caffe2
  op: Div
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [4], data: [1.0, -1.0, 0.0, 3.0]}
    - {dtype: f32, shape: [4], data: [0.0, 0.0, 0.0, 4.0]}
  outputs:
    - {dtype: f32, shape: [4], data: [.inf, -.inf, .nan, 0.75]}

- dialect: caffe2
  op: Div
  source: computed
  attrs: {}
  inputs:
    - {dtype: i32, shape: [2], data: [1, 2]}
    - {dtype: i32, shape: [2], data: [1, 0]}
  error: "integer division by zero"
  message: "division by zero"

- dialect: caffe2
  op: LT
  source: upstream
  attrs: {}
  inputs:
    - {dtype: i64, shape: [6], data: [1, 5, 2, 9, 12, 3]}
    - {dtype: i64, shape: [6], data: [1, 3, 4, 9, 12, 8]}
  outputs:
    - {dtype: bool, shape: [6], data: [false, false, true, false, false, true]}

- dialect: caffe2
  op: LE
  source: upstream
  attrs: {}
  inputs:
    - {dtype: i64, shape: [6], data: [1, 5, 2, 9, 12, 3]}
    - {dtype: i64, shape: [6], data: [1, 3, 4, 9, 12, 8]}
  outputs:
    - {dtype: bool, shape: [6], data: [true, false, true, true, true, true]}

- dialect: caffe2
  op: GT
  source: upstream
  attrs: {}
  inputs:
    - {dtype: i64, shape: [6], data: [1, 5, 2, 9, 12, 3]}
    - {dtype: i64, shape: [6], data: [1, 3, 4, 9, 12, 8]}
  outputs:
    - {dtype: bool, shape: [6], data: [false, true, false, false, false, false]}

- dialect: caffe2
  op: GE
  source: upstream
  attrs: {}
  inputs:
    - {dtype: i64, shape: [6], data: [1, 5, 2, 9, 12, 3]}
    - {dtype: i64, shape: [6], data: [1, 3, 4, 9, 12, 8]}
  outputs:
    - {dtype: bool, shape: [6], data: [true, true, false, true, true, false]}

- dialect: caffe2
  op: EQ
  source: upstream
  attrs: {}
  inputs:
    - {dtype: i64, shape: [6], data: [1, 5, 2, 9, 12, 3]}
    - {dtype: i64, shape: [6], data: [1, 3, 4, 9, 12, 8]}
  outputs:
    - {dtype: bool, shape: [6], data: [true, false, false, true, true, false]}

- dialect: caffe2
  op: NE
  source: upstream
  attrs: {}
  inputs:
    - {dtype: i64, shape: [6], data: [1, 5, 2, 9, 12, 3]}
    - {dtype: i64, shape: [6], data: [1, 3, 4, 9, 12, 8]}
  outputs:
    - {dtype: bool, shape: [6], data: [false, true, true, false, false, true]}

- dialect: caffe2
  op: EQ
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [3], data: [.nan, 0.0, .inf]}
    - {dtype: f32, shape: [3], data: [.nan, -0.0, .inf]}
  outputs:
    - {dtype: bool, shape: [3], data: [false, true, true]}

- dialect: caffe2
  op: NE
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [3], data: [.nan, 0.0, 1.0]}
    - {dtype: f32, shape: [3], data: [.nan, -0.0, 2.0]}
  outputs:
    - {dtype: bool, shape: [3], data: [true, false, true]}

- dialect: caffe2
  op: LT
  source: computed
  note: "comparisons broadcast, and accept bool"
  attrs: {}
  inputs:
    - {dtype: bool, shape: [2, 1], data: [false, true]}
    - {dtype: bool, shape: [2], data: [false, true]}
  outputs:
    - {dtype: bool, shape: [2, 2], data: [false, true, false, false]}

- dialect: caffe2
  op: GE
  source: computed
  attrs: {broadcast: 1, axis: 0}
  inputs:
    - {dtype: f32, shape: [2, 3], data: [0.0, 1.0, 2.0, 3.0, 4.0, 5.0]}
    - {dtype: f32, shape: [2], data: [1.0, .nan]}
  outputs:
    - {dtype: bool, shape: [2, 3], data: [false, true, true, false, false, false]}

- dialect: caffe2
  op: And
  source: upstream
  attrs: {}
  inputs:
    - {dtype: bool, shape: [3, 3], data: [true, false, false, false, true, false, false, false, true]}
    - {dtype: bool, shape: [3, 3], data: [true, false, true, false, false, false, false, false, false]}
  outputs:
    - {dtype: bool, shape: [3, 3], data: [true, false, false, false, false, false, false, false, false]}

- dialect: caffe2
  op: Or
  source: upstream
  attrs: {}
  inputs:
    - {dtype: bool, shape: [3, 3], data: [false, true, true, false, true, true, true, true, true]}
    - {dtype: bool, shape: [3, 3], data: [false, true, false, true, true, true, false, true, false]}
  outputs:
    - {dtype: bool, shape: [3, 3], data: [false, true, true, true, true, true, true, true, true]}

- dialect: caffe2
  op: Xor
  source: upstream
  attrs: {}
  inputs:
    - {dtype: bool, shape: [3, 3], data: [true, true, true, false, false, true, false, true, false]}
    - {dtype: bool, shape: [3, 3], data: [false, false, false, true, true, true, false, false, false]}
  outputs:
    - {dtype: bool, shape: [3, 3], data: [true, true, true, true, true, false, false, true, false]}

- dialect: caffe2
  op: And
  source: computed
  attrs: {}
  inputs:
    - {dtype: i32, shape: [1], data: [1]}
    - {dtype: i32, shape: [1], data: [1]}
  error: "only bool is accepted"
  message: "bool"

- dialect: caffe2
  op: BitwiseAnd
  source: computed
  attrs: {}
  inputs:
    - {dtype: i32, shape: [3], data: [12, -1, -8]}
    - {dtype: i32, shape: [3], data: [10, 255, 13]}
  outputs:
    - {dtype: i32, shape: [3], data: [8, 255, 8]}

- dialect: caffe2
  op: BitwiseOr
  source: computed
  attrs: {}
  inputs:
    - {dtype: i64, shape: [3], data: [12, 1099511627776, -8]}
    - {dtype: i64, shape: [3], data: [10, 1, 3]}
  outputs:
    - {dtype: i64, shape: [3], data: [14, 1099511627777, -5]}

- dialect: caffe2
  op: BitwiseXor
  source: computed
  attrs: {broadcast: 1}
  inputs:
    - {dtype: i32, shape: [2, 2], data: [12, -1, 5, 0]}
    - {dtype: i32, shape: [2], data: [10, 1]}
  outputs:
    - {dtype: i32, shape: [2, 2], data: [6, -2, 15, 1]}

- dialect: caffe2
  op: BitwiseXor
  source: computed
  attrs: {}
  inputs:
    - {dtype: bool, shape: [4], data: [false, false, true, true]}
    - {dtype: bool, shape: [4], data: [false, true, false, true]}
  outputs:
    - {dtype: bool, shape: [4], data: [false, true, true, false]}

- dialect: caffe2
  op: BitwiseOr
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [1], data: [1.0]}
    - {dtype: f32, shape: [1], data: [2.0]}
  error: "floats are not accepted"
  message: "i32, i64"

- dialect: caffe2
  op: Not
  source: upstream
  attrs: {}
  inputs:
    - {dtype: bool, shape: [3, 3], data: [true, false, false, false, false, false, true, true, true]}
  outputs:
    - {dtype: bool, shape: [3, 3], data: [false, true, true, true, true, true, false, false, false]}

- dialect: caffe2
  op: Sign
  source: upstream
  attrs: {}
  inputs:
    - {dtype: f32, shape: [3, 3], data: [0.02816287, 0.22408086, -0.30342305, -0.18481976, 0.03948995, 0.39698976, -0.63304734, -0.6919183, -0.31524038]}
  outputs:
    - {dtype: f32, shape: [3, 3], data: [1.0, 1.0, -1.0, -1.0, 1.0, 1.0, -1.0, -1.0, -1.0]}

- dialect: caffe2
  op: Sign
  source: computed
  attrs: {}
  inputs:
    - {dtype: i32, shape: [3], data: [-2147483648, 0, 9]}
  outputs:
    - {dtype: i32, shape: [3], data: [-1, 0, 1]}

- dialect: caffe2
  op: Sign
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [3], data: [.nan, -.inf, 0.0]}
  outputs:
    - {dtype: f32, shape: [3], data: [.nan, -1.0, 0.0]}

- dialect: caffe2
  op: Max
  source: upstream
  attrs: {}
  inputs:
    - {dtype: f32, shape: [3, 3], data: [0.4496477, 0.07061381, 0.7139333, 0.83203, 0.05970785, 0.72786295, 0.75988126, 0.04601283, 0.32820013]}
    - {dtype: f32, shape: [3, 3], data: [0.05683139, 0.16872478, 0.671098, 0.70739156, 0.09878621, 0.03416285, 0.34087983, 0.94986707, 0.67263436]}
    - {dtype: f32, shape: [3, 3], data: [0.48051122, 0.07141234, 0.85264146, 0.77086854, 0.22082241, 0.13154659, 0.42401117, 0.995431, 0.4263775]}
  outputs:
    - {dtype: f32, shape: [3, 3], data: [0.48051122, 0.16872478, 0.85264146, 0.83203, 0.22082241, 0.72786295, 0.75988126, 0.995431, 0.67263436]}

- dialect: caffe2
  op: Max
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [3], data: [.nan, 1.0, -.inf]}
    - {dtype: f32, shape: [3], data: [1.0, .nan, -2.0]}
  outputs:
    - {dtype: f32, shape: [3], data: [.nan, .nan, -2.0]}

- dialect: caffe2
  op: Max
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [2, 2], data: [0.0, 1.0, 2.0, 3.0]}
    - {dtype: f32, shape: [2], data: [1.0, 2.0]}
  error: "Max does not broadcast"
  message: "differ"

- dialect: caffe2
  op: Min
  source: upstream
  attrs: {}
  inputs:
    - {dtype: f32, shape: [2, 2], data: [0.32731926, 0.4939747, 0.29242373, 0.43460014]}
    - {dtype: f32, shape: [2, 2], data: [0.40928316, 0.916115, 0.77526504, 0.29339448]}
    - {dtype: f32, shape: [2, 2], data: [0.7899794, 0.90335774, 0.82599413, 0.2843068]}
  outputs:
    - {dtype: f32, shape: [2, 2], data: [0.32731926, 0.4939747, 0.29242373, 0.2843068]}

- dialect: caffe2
  op: Min
  source: computed
  note: "one input"
  attrs: {}
  inputs:
    - {dtype: f32, shape: [2], data: [3.0, -1.0]}
  outputs:
    - {dtype: f32, shape: [2], data: [3.0, -1.0]}

- dialect: caffe2
  op: SumReduceLike
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [2, 3, 2], data: [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0, 11.0]}
    - {dtype: f32, shape: [3, 2], data: [0.0, 0.0, 0.0, 0.0, 0.0, 0.0]}
  outputs:
    - {dtype: f32, shape: [3, 2], data: [6.0, 8.0, 10.0, 12.0, 14.0, 16.0]}

- dialect: caffe2
  op: SumReduceLike
  source: computed
  attrs: {axis: 1}
  inputs:
    - {dtype: f32, shape: [2, 3, 2], data: [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0, 11.0]}
    - {dtype: f32, shape: [3], data: [0.0, 0.0, 0.0]}
  outputs:
    - {dtype: f32, shape: [3], data: [14.0, 22.0, 30.0]}

- dialect: caffe2
  op: SumReduceLike
  source: computed
  attrs: {}
  inputs:
    - {dtype: f64, shape: [2, 3], data: [0.0, 1.0, 2.0, 3.0, 4.0, 5.0]}
    - {dtype: f64, shape: [], data: [9.0]}
  outputs:
    - {dtype: f64, shape: [], data: [15.0]}

- dialect: caffe2
  op: SumReduceLike
  source: computed
  attrs: {axis_str: "C", order: "NHWC"}
  inputs:
    - {dtype: f32, shape: [1, 2, 2, 3], data: [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0, 11.0]}
    - {dtype: f32, shape: [3], data: [0.0, 0.0, 0.0]}
  outputs:
    - {dtype: f32, shape: [3], data: [18.0, 22.0, 26.0]}

- dialect: caffe2
  op: SumReduceLike
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [2, 3], data: [0.0, 1.0, 2.0, 3.0, 4.0, 5.0]}
    - {dtype: f32, shape: [2], data: [0.0, 0.0]}
  error: "B does not match the trailing dimensions"
  message: "does not fit"

- dialect: caffe2
  op: AddGradient
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [2, 3], data: [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]}
    - {dtype: f32, shape: [2, 1], data: [0.0, 0.0]}
    - {dtype: f32, shape: [3], data: [0.0, 0.0, 0.0]}
  outputs:
    - {dtype: f32, shape: [2, 1], data: [6.0, 15.0]}
    - {dtype: f32, shape: [3], data: [5.0, 7.0, 9.0]}

- dialect: caffe2
  op: AddGradient
  source: computed
  attrs: {broadcast: 1, axis: 0}
  inputs:
    - {dtype: f32, shape: [2, 3], data: [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]}
    - {dtype: f32, shape: [2, 3], data: [0.0, 0.0, 0.0, 0.0, 0.0, 0.0]}
    - {dtype: f32, shape: [2], data: [0.0, 0.0]}
  outputs:
    - {dtype: f32, shape: [2, 3], data: [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]}
    - {dtype: f32, shape: [2], data: [6.0, 15.0]}

- dialect: caffe2
  op: AddGradient
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [3], data: [0.0, 1.0, 2.0]}
    - {dtype: f32, shape: [2, 3], data: [0.0, 0.0, 0.0, 0.0, 0.0, 0.0]}
    - {dtype: f32, shape: [3], data: [0.0, 0.0, 0.0]}
  error: "dC does not have the broadcast shape"
  message: "dC has shape"

- dialect: caffe2
  op: SubGradient
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [2, 3], data: [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]}
    - {dtype: f32, shape: [2, 3], data: [0.0, 0.0, 0.0, 0.0, 0.0, 0.0]}
    - {dtype: f32, shape: [3], data: [0.0, 0.0, 0.0]}
  outputs:
    - {dtype: f32, shape: [2, 3], data: [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]}
    - {dtype: f32, shape: [3], data: [-5.0, -7.0, -9.0]}

- dialect: caffe2
  op: MulGradient
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [2, 3], data: [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]}
    - {dtype: f32, shape: [2, 1], data: [2.0, -1.0]}
    - {dtype: f32, shape: [3], data: [1.0, 10.0, 100.0]}
  outputs:
    - {dtype: f32, shape: [2, 1], data: [321.0, 654.0]}
    - {dtype: f32, shape: [3], data: [-2.0, -1.0, 0.0]}

- dialect: caffe2
  op: DivGradient
  source: computed
  note: "inputs dC, A, B, C"
  attrs: {}
  inputs:
    - {dtype: f32, shape: [2, 2], data: [1.0, 2.0, 3.0, 4.0]}
    - {dtype: f32, shape: [2, 2], data: [2.0, 8.0, 6.0, 4.0]}
    - {dtype: f32, shape: [2], data: [2.0, 4.0]}
    - {dtype: f32, shape: [2, 2], data: [1.0, 2.0, 3.0, 1.0]}
  outputs:
    - {dtype: f32, shape: [2, 2], data: [0.5, 0.5, 1.5, 1.0]}
    - {dtype: f32, shape: [2], data: [-5.0, -2.0]}

- dialect: caffe2
  op: DivGradient
  source: computed
  note: "inputs B, C, dC; the same problem as the previous example"
  attrs: {broadcast: 1}
  inputs:
    - {dtype: f32, shape: [2], data: [2.0, 4.0]}
    - {dtype: f32, shape: [2, 2], data: [1.0, 2.0, 3.0, 1.0]}
    - {dtype: f32, shape: [2, 2], data: [1.0, 2.0, 3.0, 4.0]}
  outputs:
    - {dtype: f32, shape: [2, 2], data: [0.5, 0.5, 1.5, 1.0]}
    - {dtype: f32, shape: [2], data: [-5.0, -2.0]}

- dialect: torch
  op: SparseLengthsSum
  source: computed
  note: "a repeated row and an empty segment"
  attrs: {}
  inputs:
    - {dtype: f32, shape: [4, 2], data: [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]}
    - {dtype: i64, shape: [5], data: [0, 2, 2, 3, 1]}
    - {dtype: i32, shape: [3], data: [3, 0, 2]}
  outputs:
    - {dtype: f32, shape: [3, 2], data: [11.0, 14.0, 0.0, 0.0, 10.0, 12.0]}

- dialect: torch
  op: SparseLengthsSum
  source: computed
  attrs: {}
  inputs:
    - {dtype: f64, shape: [3], data: [1.0, 10.0, 100.0]}
    - {dtype: u8, shape: [3], data: [2, 1, 0]}
    - {dtype: u8, shape: [2], data: [1, 2]}
  outputs:
    - {dtype: f64, shape: [2], data: [100.0, 11.0]}

- dialect: torch
  op: SparseLengthsSum
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [4, 2], data: [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]}
    - {dtype: i32, shape: [0], data: []}
    - {dtype: i32, shape: [2], data: [0, 0]}
  outputs:
    - {dtype: f32, shape: [2, 2], data: [0.0, 0.0, 0.0, 0.0]}

- dialect: torch
  op: SparseLengthsSum
  source: computed
  note: "accumulates in f32"
  attrs: {}
  inputs:
    - {dtype: f16, shape: [2, 1], data: [2048.0, 1.0]}
    - {dtype: i32, shape: [3], data: [0, 1, 1]}
    - {dtype: i32, shape: [1], data: [3]}
  outputs:
    - {dtype: f16, shape: [1, 1], data: [2050.0]}

- dialect: torch
  op: SparseLengthsSum
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [4, 2], data: [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]}
    - {dtype: i32, shape: [2], data: [0, 1]}
    - {dtype: i32, shape: [1], data: [1]}
  error: "lengths do not add up to the number of indices"
  message: "lengths do not add up"

- dialect: torch
  op: SparseLengthsSum
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [4, 2], data: [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]}
    - {dtype: i32, shape: [1], data: [-1]}
    - {dtype: i32, shape: [1], data: [1]}
  error: "negative index"
  message: "index is out of range"

- dialect: torch
  op: SparseLengthsSum
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [4, 2], data: [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]}
    - {dtype: i32, shape: [2], data: [0, 1]}
    - {dtype: i32, shape: [2], data: [3, -1]}
  error: "negative length"
  message: "length is out of range"

- dialect: torch
  op: SparseLengthsWeightedSum
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [4, 2], data: [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]}
    - {dtype: f32, shape: [3], data: [0.5, 2.0, -1.0]}
    - {dtype: i32, shape: [3], data: [3, 0, 3]}
    - {dtype: i32, shape: [2], data: [2, 1]}
  outputs:
    - {dtype: f32, shape: [2, 2], data: [5.5, 8.0, -7.0, -8.0]}

- dialect: torch
  op: SparseLengthsWeightedSum
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [4, 2], data: [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]}
    - {dtype: f32, shape: [4], data: [1.0, 1.0, 1.0, 1.0]}
    - {dtype: i32, shape: [2], data: [3, 0]}
    - {dtype: i32, shape: [1], data: [2]}
  error: "one weight per index is required, not one per row"
  message: "the weights have shape"

- dialect: torch
  op: SparseLengthsSumFused8BitRowwise
  source: computed
  note: "row 0 has scale 0.5 and bias -1; row 1 has scale 2 and bias 0.25"
  attrs: {}
  inputs:
    - {dtype: u8, shape: [2, 11], data: [0, 10, 255, 0, 0, 0, 63, 0, 0, 128, 191, 1, 2, 3, 0, 0, 0, 64, 0, 0, 128, 62]}
    - {dtype: i64, shape: [4], data: [0, 1, 1, 0]}
    - {dtype: i32, shape: [3], data: [1, 0, 3]}
  outputs:
    - {dtype: f32, shape: [3, 3], data: [-1.0, 4.0, 126.5, 0.0, 0.0, 0.0, 3.5, 12.5, 139.0]}

- dialect: torch
  op: SparseLengthsSumFused8BitRowwise
  source: computed
  attrs: {}
  inputs:
    - {dtype: u8, shape: [1, 8], data: [0, 0, 0, 0, 0, 0, 0, 0]}
    - {dtype: i32, shape: [1], data: [0]}
    - {dtype: i32, shape: [1], data: [1]}
  error: "DATA needs more than 8 columns"
  message: "more than 8 columns"

- dialect: torch
  op: BatchGather
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [2, 3, 2], data: [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0, 11.0]}
    - {dtype: i32, shape: [2], data: [2, 0]}
  outputs:
    - {dtype: f32, shape: [2, 2, 2], data: [4.0, 5.0, 0.0, 1.0, 10.0, 11.0, 6.0, 7.0]}

- dialect: torch
  op: BatchGather
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [2, 3], data: [0.0, 1.0, 2.0, 3.0, 4.0, 5.0]}
    - {dtype: i64, shape: [2, 2], data: [0, 1, 2, 2]}
  outputs:
    - {dtype: f32, shape: [2, 2, 2], data: [0.0, 1.0, 2.0, 2.0, 3.0, 4.0, 5.0, 5.0]}

- dialect: torch
  op: BatchGather
  source: computed
  attrs: {match_outer: 1}
  inputs:
    - {dtype: f32, shape: [2, 3], data: [0.0, 1.0, 2.0, 3.0, 4.0, 5.0]}
    - {dtype: i64, shape: [2, 2], data: [0, 1, 2, 2]}
  outputs:
    - {dtype: f32, shape: [2, 2], data: [0.0, 1.0, 5.0, 5.0]}

- dialect: torch
  op: BatchGather
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [2, 3], data: [0.0, 1.0, 2.0, 3.0, 4.0, 5.0]}
    - {dtype: i32, shape: [], data: [1]}
  outputs:
    - {dtype: f32, shape: [2], data: [1.0, 4.0]}

- dialect: torch
  op: BatchGather
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [2, 3], data: [0.0, 1.0, 2.0, 3.0, 4.0, 5.0]}
    - {dtype: i32, shape: [1], data: [-1]}
  error: "negative index"
  message: "index is out of range"

- dialect: torch
  op: DotProduct
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [2, 3], data: [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]}
    - {dtype: f32, shape: [2, 3], data: [1.0, 0.0, -1.0, 2.0, 2.0, 2.0]}
  outputs:
    - {dtype: f32, shape: [2], data: [-2.0, 30.0]}

- dialect: torch
  op: DotProduct
  source: computed
  note: "rank 1 is element-wise"
  attrs: {}
  inputs:
    - {dtype: f32, shape: [3], data: [1.0, 2.0, 3.0]}
    - {dtype: f32, shape: [3], data: [4.0, 5.0, 6.0]}
  outputs:
    - {dtype: f32, shape: [3], data: [4.0, 10.0, 18.0]}

- dialect: torch
  op: DotProduct
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [], data: [3.0]}
    - {dtype: f32, shape: [], data: [4.0]}
  outputs:
    - {dtype: f32, shape: [1], data: [12.0]}

- dialect: torch
  op: DotProduct
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [2, 2], data: [0.0, 1.0, 2.0, 3.0]}
    - {dtype: f32, shape: [2], data: [1.0, 2.0]}
  error: "shapes differ"
  message: "differ"

- dialect: torch
  op: FCTransposed
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [2, 3], data: [0.0, 1.0, 2.0, 3.0, 4.0, 5.0]}
    - {dtype: f32, shape: [3, 2], data: [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]}
    - {dtype: f32, shape: [2], data: [0.5, -1.0]}
  outputs:
    - {dtype: f32, shape: [2, 2], data: [13.5, 15.0, 40.5, 51.0]}

- dialect: torch
  op: FCTransposed
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [2, 2, 2], data: [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]}
    - {dtype: f32, shape: [4, 1], data: [0.0, 1.0, 2.0, 3.0]}
    - {dtype: f32, shape: [1], data: [1.0]}
  outputs:
    - {dtype: f32, shape: [2, 1], data: [15.0, 39.0]}

- dialect: torch
  op: FCTransposed
  source: computed
  attrs: {axis: 2}
  inputs:
    - {dtype: f32, shape: [2, 1, 2], data: [0.0, 1.0, 2.0, 3.0]}
    - {dtype: f32, shape: [2, 3], data: [0.0, 1.0, 2.0, 3.0, 4.0, 5.0]}
    - {dtype: f32, shape: [3], data: [1.0, 2.0, 3.0]}
  outputs:
    - {dtype: f32, shape: [2, 1, 3], data: [4.0, 6.0, 8.0, 10.0, 16.0, 22.0]}

- dialect: torch
  op: FCTransposed
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [2, 3], data: [0.0, 1.0, 2.0, 3.0, 4.0, 5.0]}
    - {dtype: f32, shape: [2, 3], data: [0.0, 1.0, 2.0, 3.0, 4.0, 5.0]}
    - {dtype: f32, shape: [2], data: [0.0, 0.0]}
  error: "W must be [K, N], not [N, K]"
  message: "cannot multiply"

- dialect: torch
  op: BatchMatMul
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [2, 2, 3], data: [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0, 11.0]}
    - {dtype: f32, shape: [2, 3, 2], data: [-2.0, 5.0, 1.0, -3.0, 4.0, 0.0, -4.0, 3.0, -1.0, -5.0, 2.0, -2.0]}
  outputs:
    - {dtype: f32, shape: [2, 2, 2], data: [9.0, -3.0, 18.0, 3.0, -15.0, -33.0, -24.0, -45.0]}

- dialect: torch
  op: BatchMatMul
  source: computed
  attrs: {trans_a: 1, trans_b: 1}
  inputs:
    - {dtype: f32, shape: [1, 3, 2], data: [0.0, 1.0, 2.0, 3.0, 4.0, 5.0]}
    - {dtype: f32, shape: [1, 1, 3], data: [-2.0, 5.0, 1.0]}
  outputs:
    - {dtype: f32, shape: [1, 2, 1], data: [14.0, 18.0]}

- dialect: torch
  op: BatchMatMul
  source: computed
  attrs: {broadcast: 1}
  inputs:
    - {dtype: f32, shape: [2, 1, 2], data: [0.0, 1.0, 2.0, 3.0]}
    - {dtype: f32, shape: [2, 3], data: [0.0, 1.0, 2.0, 3.0, 4.0, 5.0]}
  outputs:
    - {dtype: f32, shape: [2, 1, 3], data: [3.0, 4.0, 5.0, 9.0, 14.0, 19.0]}

- dialect: torch
  op: BatchMatMul
  source: computed
  note: "shape [1]"
  attrs: {}
  inputs:
    - {dtype: f32, shape: [3], data: [1.0, 2.0, 3.0]}
    - {dtype: f32, shape: [3], data: [4.0, 5.0, 6.0]}
  outputs:
    - {dtype: f32, shape: [1], data: [32.0]}

- dialect: torch
  op: BatchMatMul
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [2], data: [1.0, 2.0]}
    - {dtype: f32, shape: [2, 2, 3], data: [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0, 11.0]}
  outputs:
    - {dtype: f32, shape: [2, 3], data: [6.0, 9.0, 12.0, 24.0, 27.0, 30.0]}

- dialect: torch
  op: BatchMatMul
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [2, 1, 2], data: [0.0, 1.0, 2.0, 3.0]}
    - {dtype: f32, shape: [2, 3], data: [0.0, 1.0, 2.0, 3.0, 4.0, 5.0]}
  error: "batch dimensions differ and broadcast is 0"
  message: "broadcast is 0"

- dialect: torch
  op: ExpandDims
  source: computed
  attrs: {dims: [3, 0, 0]}
  inputs:
    - {dtype: f32, shape: [2, 3], data: [0.0, 1.0, 2.0, 3.0, 4.0, 5.0]}
  outputs:
    - {dtype: f32, shape: [1, 2, 3, 1], data: [0.0, 1.0, 2.0, 3.0, 4.0, 5.0]}

- dialect: torch
  op: ExpandDims
  source: computed
  attrs: {dims: [0]}
  inputs:
    - {dtype: f16, shape: [], data: [5.0]}
  outputs:
    - {dtype: f16, shape: [1], data: [5.0]}

- dialect: torch
  op: ExpandDims
  source: computed
  attrs: {dims: [-1]}
  inputs:
    - {dtype: f32, shape: [2], data: [0.0, 1.0]}
  error: "negative entry"
  message: "negative entry"

- dialect: torch
  op: ExpandDims
  source: computed
  attrs: {dims: [2]}
  inputs:
    - {dtype: f32, shape: [2], data: [0.0, 1.0]}
  error: "entry beyond the output rank"
  message: "out of range"

- dialect: mil
  op: add
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [2, 1], data: [1.0, 2.0]}
    - {dtype: f32, shape: [3], data: [10.0, 20.0, 30.0]}
  outputs:
    - {dtype: f32, shape: [2, 3], data: [11.0, 21.0, 31.0, 12.0, 22.0, 32.0]}

- dialect: mil
  op: add
  source: computed
  note: "rounding and overflow in f16"
  attrs: {}
  inputs:
    - {dtype: f16, shape: [3], data: [2048.0, 65504.0, 1.0]}
    - {dtype: f16, shape: [3], data: [1.0, 32.0, 0.5]}
  outputs:
    - {dtype: f16, shape: [3], data: [2048.0, .inf, 1.5]}

- dialect: mil
  op: add
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [1], data: [1.0]}
    - {dtype: i32, shape: [1], data: [1]}
  error: "no type promotion"
  message: "must be f32"

- dialect: mil
  op: add
  source: computed
  attrs: {}
  inputs:
    - {dtype: f16, shape: [1], data: [1.0]}
    - {dtype: f32, shape: [], data: [1.0]}
  error: "no type promotion, even for a scalar"
  message: "must be f16"

- dialect: mil
  op: add
  source: computed
  attrs: {}
  inputs:
    - {dtype: f64, shape: [1], data: [1.0]}
    - {dtype: f64, shape: [1], data: [1.0]}
  error: "f64 is not accepted"
  message: "but is f64"

- dialect: mil
  op: add
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [2], data: [1.0, 2.0]}
    - {dtype: f32, shape: [3], data: [1.0, 2.0, 3.0]}
  error: "shapes do not broadcast"
  message: "do not broadcast"

- dialect: mil
  op: sub
  source: computed
  attrs: {}
  inputs:
    - {dtype: i32, shape: [], data: [5]}
    - {dtype: i32, shape: [2, 2], data: [1, 2, 7, -3]}
  outputs:
    - {dtype: i32, shape: [2, 2], data: [4, 3, -2, 8]}

- dialect: mil
  op: mul
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [2], data: [1.5, -2.0]}
    - {dtype: f32, shape: [2, 1], data: [2.0, 0.5]}
  outputs:
    - {dtype: f32, shape: [2, 2], data: [3.0, -4.0, 0.75, -1.0]}

- dialect: mil
  op: mul
  source: computed
  note: "wraps"
  attrs: {}
  inputs:
    - {dtype: i32, shape: [2], data: [65536, 2147483647]}
    - {dtype: i32, shape: [2], data: [65536, 2]}
  outputs:
    - {dtype: i32, shape: [2], data: [0, -2]}

- dialect: mil
  op: real_div
  source: computed
  attrs: {}
  inputs:
    - {dtype: i32, shape: [5], data: [7, -7, 7, -7, -2147483648]}
    - {dtype: i32, shape: [5], data: [2, 2, -2, -2, -1]}
  outputs:
    - {dtype: i32, shape: [5], data: [3, -3, -3, 3, -2147483648]}

- dialect: mil
  op: real_div
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [5], data: [7.5, -7.5, 7.5, -7.5, 1.0]}
    - {dtype: f32, shape: [5], data: [2.0, 2.0, -2.0, -2.0, 0.0]}
  outputs:
    - {dtype: f32, shape: [5], data: [3.75, -3.75, -3.75, 3.75, .inf]}

- dialect: mil
  op: real_div
  source: computed
  attrs: {}
  inputs:
    - {dtype: i32, shape: [1], data: [1]}
    - {dtype: i32, shape: [1], data: [0]}
  error: "integer division by zero"
  message: "division by zero"

- dialect: mil
  op: floor_div
  source: computed
  attrs: {}
  inputs:
    - {dtype: i32, shape: [5], data: [7, -7, 7, -7, -2147483648]}
    - {dtype: i32, shape: [5], data: [2, 2, -2, -2, -1]}
  outputs:
    - {dtype: i32, shape: [5], data: [3, -4, -4, 3, -2147483648]}

- dialect: mil
  op: floor_div
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [5], data: [7.5, -7.5, 7.5, -7.5, 1.0]}
    - {dtype: f32, shape: [5], data: [2.0, 2.0, -2.0, -2.0, 0.0]}
  outputs:
    - {dtype: f32, shape: [5], data: [3.0, -4.0, -4.0, 3.0, .inf]}

- dialect: mil
  op: floor_div
  source: computed
  attrs: {}
  inputs:
    - {dtype: i32, shape: [1], data: [1]}
    - {dtype: i32, shape: [1], data: [0]}
  error: "integer division by zero"
  message: "division by zero"

- dialect: mil
  op: mod
  source: computed
  attrs: {}
  inputs:
    - {dtype: i32, shape: [5], data: [7, -7, 7, -7, -2147483648]}
    - {dtype: i32, shape: [5], data: [2, 2, -2, -2, -1]}
  outputs:
    - {dtype: i32, shape: [5], data: [1, 1, -1, -1, 0]}

- dialect: mil
  op: mod
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [5], data: [7.5, -7.5, 7.5, -7.5, 1.0]}
    - {dtype: f32, shape: [5], data: [2.0, 2.0, -2.0, -2.0, 0.0]}
  outputs:
    - {dtype: f32, shape: [5], data: [1.5, 0.5, -0.5, -1.5, .nan]}

- dialect: mil
  op: mod
  source: computed
  attrs: {}
  inputs:
    - {dtype: i32, shape: [1], data: [1]}
    - {dtype: i32, shape: [1], data: [0]}
  error: "integer division by zero"
  message: "division by zero"

- dialect: mil
  op: floor_div
  source: computed
  note: "9, although 1 / 0.1 rounds to 10"
  attrs: {}
  inputs:
    - {dtype: f32, shape: [1], data: [1.0]}
    - {dtype: f32, shape: [1], data: [0.1]}
  outputs:
    - {dtype: f32, shape: [1], data: [9.0]}

- dialect: mil
  op: pow
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [6], data: [2.0, 4.0, -2.0, -8.0, 0.0, .nan]}
    - {dtype: f32, shape: [6], data: [-2.0, 0.5, 3.0, 0.5, 0.0, 0.0]}
  outputs:
    - {dtype: f32, shape: [6], data: [0.25, 2.0, -8.0, .nan, 1.0, 1.0]}

- dialect: mil
  op: pow
  source: computed
  attrs: {}
  inputs:
    - {dtype: i32, shape: [5], data: [3, -2, 0, 2, 3]}
    - {dtype: i32, shape: [5], data: [4, 3, 0, 31, 19]}
  outputs:
    - {dtype: i32, shape: [5], data: [81, -8, 1, -2147483648, 1162261467]}

- dialect: mil
  op: pow
  source: computed
  attrs: {}
  inputs:
    - {dtype: i32, shape: [1], data: [2]}
    - {dtype: i32, shape: [1], data: [-1]}
  error: "negative integer exponent"
  message: "exponent is negative"

- dialect: mil
  op: maximum
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [4], data: [1.0, .nan, 3.0, -.inf]}
    - {dtype: f32, shape: [4], data: [2.0, 1.0, .nan, -5.0]}
  outputs:
    - {dtype: f32, shape: [4], data: [2.0, .nan, .nan, -5.0]}

- dialect: mil
  op: minimum
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [4], data: [1.0, .nan, 3.0, -.inf]}
    - {dtype: f32, shape: [4], data: [2.0, 1.0, .nan, -5.0]}
  outputs:
    - {dtype: f32, shape: [4], data: [1.0, .nan, .nan, -.inf]}

- dialect: mil
  op: equal
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [5], data: [1.0, 2.0, 3.0, .nan, 0.0]}
    - {dtype: f32, shape: [5], data: [2.0, 2.0, 2.0, .nan, -0.0]}
  outputs:
    - {dtype: bool, shape: [5], data: [false, true, false, false, true]}

- dialect: mil
  op: not_equal
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [5], data: [1.0, 2.0, 3.0, .nan, 0.0]}
    - {dtype: f32, shape: [5], data: [2.0, 2.0, 2.0, .nan, -0.0]}
  outputs:
    - {dtype: bool, shape: [5], data: [true, false, true, true, false]}

- dialect: mil
  op: greater
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [5], data: [1.0, 2.0, 3.0, .nan, 0.0]}
    - {dtype: f32, shape: [5], data: [2.0, 2.0, 2.0, .nan, -0.0]}
  outputs:
    - {dtype: bool, shape: [5], data: [false, false, true, false, false]}

- dialect: mil
  op: greater_equal
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [5], data: [1.0, 2.0, 3.0, .nan, 0.0]}
    - {dtype: f32, shape: [5], data: [2.0, 2.0, 2.0, .nan, -0.0]}
  outputs:
    - {dtype: bool, shape: [5], data: [false, true, true, false, true]}

- dialect: mil
  op: less
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [5], data: [1.0, 2.0, 3.0, .nan, 0.0]}
    - {dtype: f32, shape: [5], data: [2.0, 2.0, 2.0, .nan, -0.0]}
  outputs:
    - {dtype: bool, shape: [5], data: [true, false, false, false, false]}

- dialect: mil
  op: less_equal
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [5], data: [1.0, 2.0, 3.0, .nan, 0.0]}
    - {dtype: f32, shape: [5], data: [2.0, 2.0, 2.0, .nan, -0.0]}
  outputs:
    - {dtype: bool, shape: [5], data: [true, true, false, false, true]}

- dialect: mil
  op: equal
  source: computed
  attrs: {}
  inputs:
    - {dtype: bool, shape: [1], data: [true]}
    - {dtype: bool, shape: [1], data: [true]}
  error: "bool is not accepted"
  message: "but is bool"

- dialect: mil
  op: logical_and
  source: computed
  attrs: {}
  inputs:
    - {dtype: bool, shape: [2, 1], data: [false, true]}
    - {dtype: bool, shape: [2], data: [false, true]}
  outputs:
    - {dtype: bool, shape: [2, 2], data: [false, false, false, true]}

- dialect: mil
  op: logical_or
  source: computed
  attrs: {}
  inputs:
    - {dtype: bool, shape: [2, 1], data: [false, true]}
    - {dtype: bool, shape: [2], data: [false, true]}
  outputs:
    - {dtype: bool, shape: [2, 2], data: [false, true, true, true]}

- dialect: mil
  op: logical_xor
  source: computed
  attrs: {}
  inputs:
    - {dtype: bool, shape: [2, 1], data: [false, true]}
    - {dtype: bool, shape: [2], data: [false, true]}
  outputs:
    - {dtype: bool, shape: [2, 2], data: [false, true, true, false]}

- dialect: mil
  op: logical_and
  source: computed
  attrs: {}
  inputs:
    - {dtype: i32, shape: [1], data: [1]}
    - {dtype: i32, shape: [1], data: [1]}
  error: "only bool is accepted"
  message: "but is i32"

- dialect: ge
  op: Range
  source: computed
  attrs: {}
  inputs:
    - {dtype: i32, shape: [], data: [3]}
    - {dtype: i32, shape: [], data: [18]}
    - {dtype: i32, shape: [], data: [4]}
  outputs:
    - {dtype: i32, shape: [4], data: [3, 7, 11, 15]}

- dialect: ge
  op: Range
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [], data: [1.0]}
    - {dtype: f32, shape: [], data: [-0.1]}
    - {dtype: f32, shape: [], data: [-0.25]}
  outputs:
    - {dtype: f32, shape: [5], data: [1.0, 0.75, 0.5, 0.25, 0.0]}

- dialect: ge
  op: Range
  source: computed
  attrs: {}
  inputs:
    - {dtype: i64, shape: [], data: [5]}
    - {dtype: i64, shape: [], data: [5]}
    - {dtype: i64, shape: [], data: [1]}
  outputs:
    - {dtype: i64, shape: [0], data: []}

- dialect: ge
  op: Range
  source: computed
  attrs: {}
  inputs:
    - {dtype: i32, shape: [], data: [5]}
    - {dtype: i32, shape: [], data: [1]}
    - {dtype: i32, shape: [], data: [1]}
  error: "delta points away from limit"
  message: "points away"

- dialect: ge
  op: Range
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [], data: [0.0]}
    - {dtype: f32, shape: [], data: [1.0]}
    - {dtype: f32, shape: [], data: [0.0]}
  error: "delta is 0"
  message: "delta is 0"

- dialect: ge
  op: RangeD
  source: computed
  attrs: {start: 1.0, limit: 3.0, delta: 0.5}
  inputs:
    - {dtype: f32, shape: [4], data: [0.0, 1.0, 2.0, 3.0]}
  outputs:
    - {dtype: f32, shape: [4], data: [1.0, 1.5, 2.0, 2.5]}

- dialect: ge
  op: RangeD
  source: computed
  note: "the values of x are used"
  attrs: {start: 10.0, limit: 1.0, delta: -3.0}
  inputs:
    - {dtype: i32, shape: [3], data: [2, 0, 5]}
  outputs:
    - {dtype: i32, shape: [3], data: [4, 10, -5]}

- dialect: ge
  op: RangeD
  source: computed
  attrs: {start: 1.0, limit: 1.0, delta: 1.0}
  inputs:
    - {dtype: f32, shape: [1], data: [0.0]}
  error: "start equals limit"
  message: "start equals limit"

- dialect: ge
  op: OneHot
  source: computed
  attrs: {}
  inputs:
    - {dtype: i32, shape: [4], data: [0, 2, -1, 3]}
    - {dtype: i32, shape: [], data: [3]}
    - {dtype: f32, shape: [], data: [5.0]}
    - {dtype: f32, shape: [], data: [-1.0]}
  outputs:
    - {dtype: f32, shape: [4, 3], data: [5.0, -1.0, -1.0, -1.0, -1.0, 5.0, -1.0, -1.0, -1.0, -1.0, -1.0, -1.0]}

- dialect: ge
  op: OneHot
  source: computed
  attrs: {axis: 0}
  inputs:
    - {dtype: u8, shape: [2], data: [1, 0]}
    - {dtype: i32, shape: [], data: [3]}
    - {dtype: i32, shape: [], data: [1]}
    - {dtype: i32, shape: [], data: [0]}
  outputs:
    - {dtype: i32, shape: [3, 2], data: [0, 1, 1, 0, 0, 0]}

- dialect: ge
  op: OneHot
  source: computed
  attrs: {axis: -2}
  inputs:
    - {dtype: i32, shape: [1], data: [1]}
    - {dtype: i32, shape: [], data: [2]}
    - {dtype: f32, shape: [], data: [1.0]}
    - {dtype: f32, shape: [], data: [0.0]}
  error: "-1 is the only negative axis"
  message: "only -1"

- dialect: ge
  op: OneHotD
  source: computed
  attrs: {depth: 3, axis: 1}
  inputs:
    - {dtype: i32, shape: [2, 2], data: [0, 2, 1, 1]}
    - {dtype: f16, shape: [], data: [1.0]}
    - {dtype: f16, shape: [], data: [0.0]}
  outputs:
    - {dtype: f16, shape: [2, 3, 2], data: [1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 1.0, 0.0, 0.0]}

- dialect: ge
  op: OneHotD
  source: computed
  attrs: {depth: 2}
  inputs:
    - {dtype: i64, shape: [1], data: [0]}
    - {dtype: f32, shape: [], data: [1.0]}
    - {dtype: f32, shape: [], data: [0.0]}
  error: "i64 indices are not accepted"
  message: "but is i64"

- dialect: ge
  op: Tile
  source: computed
  attrs: {}
  inputs:
    - {dtype: i32, shape: [2, 2], data: [0, 1, 2, 3]}
    - {dtype: i32, shape: [2], data: [2, 3]}
  outputs:
    - {dtype: i32, shape: [4, 6], data: [0, 1, 0, 1, 0, 1, 2, 3, 2, 3, 2, 3, 0, 1, 0, 1, 0, 1, 2, 3, 2, 3, 2, 3]}

- dialect: ge
  op: Tile
  source: computed
  attrs: {}
  inputs:
    - {dtype: c64, shape: [1, 2], data: [[1.0, 2.0], [-0.0, -1.0]]}
    - {dtype: i64, shape: [2], data: [2, 1]}
  outputs:
    - {dtype: c64, shape: [2, 2], data: [[1.0, 2.0], [-0.0, -1.0], [1.0, 2.0], [-0.0, -1.0]]}

- dialect: ge
  op: Tile
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [2, 2], data: [0.0, 1.0, 2.0, 3.0]}
    - {dtype: i32, shape: [2], data: [0, 2]}
  outputs:
    - {dtype: f32, shape: [0, 4], data: []}

- dialect: ge
  op: Tile
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [2], data: [0.0, 1.0]}
    - {dtype: i32, shape: [2], data: [2, 2]}
  error: "multiples must have one entry per dimension"
  message: "do not fit rank"

- dialect: ge
  op: TileD
  source: computed
  attrs: {multiples: [1, 3]}
  inputs:
    - {dtype: f32, shape: [2, 1], data: [0.0, 1.0]}
  outputs:
    - {dtype: f32, shape: [2, 3], data: [0.0, 0.0, 0.0, 1.0, 1.0, 1.0]}

- dialect: ge
  op: TileD
  source: computed
  note: "a longer list pads the shape"
  attrs: {multiples: [2, 2]}
  inputs:
    - {dtype: i32, shape: [2], data: [1, 2]}
  outputs:
    - {dtype: i32, shape: [2, 4], data: [1, 2, 1, 2, 1, 2, 1, 2]}

- dialect: ge
  op: TileWithAxis
  source: upstream
  attrs: {axis: 1, tiles: 2}
  inputs:
    - {dtype: i32, shape: [2, 3, 2], data: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]}
  outputs:
    - {dtype: i32, shape: [2, 6, 2], data: [1, 2, 3, 4, 5, 6, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 7, 8, 9, 10, 11, 12]}

- dialect: ge
  op: TileWithAxis
  source: computed
  attrs: {tiles: 0}
  inputs:
    - {dtype: f32, shape: [1, 2], data: [0.0, 1.0]}
  error: "tiles is below 1"
  message: "at least 1"

- dialect: ge
  op: ReverseV2
  source: computed
  attrs: {}
  inputs:
    - {dtype: i32, shape: [2, 2, 2], data: [0, 1, 2, 3, 4, 5, 6, 7]}
    - {dtype: i32, shape: [2], data: [0, -1]}
  outputs:
    - {dtype: i32, shape: [2, 2, 2], data: [5, 4, 7, 6, 1, 0, 3, 2]}

- dialect: ge
  op: ReverseV2
  source: computed
  attrs: {}
  inputs:
    - {dtype: bool, shape: [3], data: [true, false, false]}
    - {dtype: i64, shape: [0], data: []}
  outputs:
    - {dtype: bool, shape: [3], data: [true, false, false]}

- dialect: ge
  op: ReverseV2
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [2, 2], data: [0.0, 1.0, 2.0, 3.0]}
    - {dtype: i32, shape: [2], data: [1, -1]}
  error: "a dimension is named twice"
  message: "twice"

- dialect: ge
  op: ReverseV2D
  source: computed
  attrs: {axis: [1]}
  inputs:
    - {dtype: f32, shape: [2, 3], data: [0.0, 1.0, 2.0, 3.0, 4.0, 5.0]}
  outputs:
    - {dtype: f32, shape: [2, 3], data: [2.0, 1.0, 0.0, 5.0, 4.0, 3.0]}

- dialect: ge
  op: Slice
  source: computed
  attrs: {}
  inputs:
    - {dtype: i32, shape: [3, 4], data: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]}
    - {dtype: i32, shape: [2], data: [1, 1]}
    - {dtype: i32, shape: [2], data: [-1, 2]}
  outputs:
    - {dtype: i32, shape: [2, 2], data: [5, 6, 9, 10]}

- dialect: ge
  op: Slice
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [3], data: [0.0, 1.0, 2.0]}
    - {dtype: i64, shape: [1], data: [3]}
    - {dtype: i64, shape: [1], data: [0]}
  outputs:
    - {dtype: f32, shape: [0], data: []}

- dialect: ge
  op: Slice
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [3], data: [0.0, 1.0, 2.0]}
    - {dtype: i32, shape: [1], data: [1]}
    - {dtype: i32, shape: [1], data: [3]}
  error: "the slice passes the end"
  message: "cannot take"

- dialect: ge
  op: SliceD
  source: computed
  attrs: {offsets: [0, 1], size: [1, -1]}
  inputs:
    - {dtype: f32, shape: [2, 3], data: [0.0, 1.0, 2.0, 3.0, 4.0, 5.0]}
  outputs:
    - {dtype: f32, shape: [1, 2], data: [1.0, 2.0]}

- dialect: ge
  op: Crop
  source: computed
  attrs: {axis: 1, offsets: [1, 0, 2]}
  inputs:
    - {dtype: f32, shape: [1, 3, 3, 3], data: [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0, 11.0, 12.0, 13.0, 14.0, 15.0, 16.0, 17.0, 18.0, 19.0, 20.0, 21.0, 22.0, 23.0, 24.0, 25.0, 26.0]}
    - {dtype: f32, shape: [1, 2, 2, 1], data: [0.0, 0.0, 0.0, 0.0]}
  outputs:
    - {dtype: f32, shape: [1, 2, 2, 1], data: [11.0, 14.0, 20.0, 23.0]}

- dialect: ge
  op: Crop
  source: computed
  note: "one offset for all; dimensions before axis come from x"
  attrs: {offsets: [1]}
  inputs:
    - {dtype: i32, shape: [1, 2, 3, 3], data: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17]}
    - {dtype: i32, shape: [1, 1, 2, 2], data: [0, 0, 0, 0]}
  outputs:
    - {dtype: i32, shape: [1, 2, 2, 2], data: [4, 5, 7, 8, 13, 14, 16, 17]}

- dialect: ge
  op: Crop
  source: computed
  attrs: {offsets: [2, 0]}
  inputs:
    - {dtype: f32, shape: [1, 1, 3, 3], data: [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]}
    - {dtype: f32, shape: [1, 1, 2, 2], data: [0.0, 0.0, 0.0, 0.0]}
  error: "the window passes the end"
  message: "cannot take"

- dialect: ge
  op: PassThrough
  source: computed
  attrs: {}
  inputs:
    - {dtype: i32, shape: [1, 2, 4, 2], data: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]}
  outputs:
    - {dtype: i32, shape: [1, 1, 2, 8], data: [0, 1, 2, 3, 8, 9, 10, 11, 4, 5, 6, 7, 12, 13, 14, 15]}

- dialect: ge
  op: PassThrough
  source: computed
  attrs: {reverse: true}
  inputs:
    - {dtype: f32, shape: [1, 1, 2, 8], data: [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0, 11.0, 12.0, 13.0, 14.0, 15.0]}
  outputs:
    - {dtype: f32, shape: [1, 2, 4, 2], data: [0.0, 1.0, 2.0, 3.0, 8.0, 9.0, 10.0, 11.0, 4.0, 5.0, 6.0, 7.0, 12.0, 13.0, 14.0, 15.0]}

- dialect: ge
  op: PassThrough
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [1, 3, 2, 1], data: [0.0, 1.0, 2.0, 3.0, 4.0, 5.0]}
  error: "stride does not divide H"
  message: "do not tile"

- dialect: ge
  op: StridedSlice
  source: computed
  attrs: {}
  inputs:
    - {dtype: i32, shape: [3, 4], data: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]}
    - {dtype: i32, shape: [2], data: [0, 1]}
    - {dtype: i32, shape: [2], data: [3, 100]}
    - {dtype: i32, shape: [2], data: [2, 2]}
  outputs:
    - {dtype: i32, shape: [2, 2], data: [1, 3, 9, 11]}

- dialect: ge
  op: StridedSlice
  source: computed
  note: "x[1, ..., None, ::-1]"
  attrs: {shrink_axis_mask: 1, ellipsis_mask: 2, new_axis_mask: 4, begin_mask: 8, end_mask: 8}
  inputs:
    - {dtype: i32, shape: [2, 2, 3], data: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]}
    - {dtype: i32, shape: [4], data: [1, 0, 0, 0]}
    - {dtype: i32, shape: [4], data: [2, 0, 0, 0]}
    - {dtype: i32, shape: [4], data: [1, 1, 1, -1]}
  outputs:
    - {dtype: i32, shape: [2, 1, 3], data: [8, 7, 6, 11, 10, 9]}

- dialect: ge
  op: StridedSlice
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [5], data: [0.0, 1.0, 2.0, 3.0, 4.0]}
    - {dtype: i32, shape: [1], data: [-1]}
    - {dtype: i32, shape: [1], data: [-100]}
    - {dtype: i32, shape: [1], data: [-2]}
  outputs:
    - {dtype: f32, shape: [3], data: [4.0, 2.0, 0.0]}

- dialect: ge
  op: StridedSlice
  source: computed
  note: "an unmasked end of -1 is the last element, so this is empty"
  attrs: {}
  inputs:
    - {dtype: f32, shape: [5], data: [0.0, 1.0, 2.0, 3.0, 4.0]}
    - {dtype: i32, shape: [1], data: [3]}
    - {dtype: i32, shape: [1], data: [-1]}
    - {dtype: i32, shape: [1], data: [-1]}
  outputs:
    - {dtype: f32, shape: [0], data: []}

- dialect: ge
  op: StridedSlice
  source: computed
  note: "shrink ignores end and the range masks"
  attrs: {shrink_axis_mask: 1, begin_mask: 1}
  inputs:
    - {dtype: f32, shape: [3], data: [0.0, 1.0, 2.0]}
    - {dtype: i32, shape: [1], data: [-1]}
    - {dtype: i32, shape: [1], data: [0]}
    - {dtype: i32, shape: [1], data: [1]}
  outputs:
    - {dtype: f32, shape: [], data: [2.0]}

- dialect: ge
  op: StridedSlice
  source: computed
  note: "new axis wins over shrink"
  attrs: {shrink_axis_mask: 1, new_axis_mask: 1}
  inputs:
    - {dtype: f32, shape: [3], data: [0.0, 1.0, 2.0]}
    - {dtype: i32, shape: [1], data: [1]}
    - {dtype: i32, shape: [1], data: [2]}
    - {dtype: i32, shape: [1], data: [1]}
  outputs:
    - {dtype: f32, shape: [1, 3], data: [0.0, 1.0, 2.0]}

- dialect: ge
  op: StridedSlice
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [4], data: [0.0, 1.0, 2.0, 3.0]}
    - {dtype: i64, shape: [1], data: [1]}
    - {dtype: i64, shape: [1], data: [9223372036854775807]}
    - {dtype: i64, shape: [1], data: [2]}
  outputs:
    - {dtype: f32, shape: [2], data: [1.0, 3.0]}

- dialect: ge
  op: StridedSlice
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [3], data: [0.0, 1.0, 2.0]}
    - {dtype: i32, shape: [1], data: [0]}
    - {dtype: i32, shape: [1], data: [3]}
    - {dtype: i32, shape: [1], data: [0]}
  error: "stride 0"
  message: "step is 0"

- dialect: ge
  op: StridedSlice
  source: computed
  attrs: {shrink_axis_mask: 1}
  inputs:
    - {dtype: f32, shape: [3], data: [0.0, 1.0, 2.0]}
    - {dtype: i32, shape: [1], data: [3]}
    - {dtype: i32, shape: [1], data: [4]}
    - {dtype: i32, shape: [1], data: [1]}
  error: "shrink index out of range"
  message: "out of range"

- dialect: ge
  op: StridedSlice
  source: computed
  attrs: {ellipsis_mask: 3}
  inputs:
    - {dtype: f32, shape: [2, 2], data: [0.0, 1.0, 2.0, 3.0]}
    - {dtype: i32, shape: [2], data: [0, 0]}
    - {dtype: i32, shape: [2], data: [1, 1]}
    - {dtype: i32, shape: [2], data: [1, 1]}
  error: "two ellipses"
  message: "more than one ellipsis"

- dialect: ge
  op: StridedSliceD
  source: computed
  attrs: {begin: [0, 3], end: [0, 0], strides: [1, -2], end_mask: 1}
  inputs:
    - {dtype: u8, shape: [2, 4], data: [0, 1, 2, 3, 4, 5, 6, 7]}
  outputs:
    - {dtype: u8, shape: [2, 2], data: [3, 1, 7, 5]}

- dialect: ge
  op: StridedSliceGrad
  source: computed
  attrs: {shrink_axis_mask: 1}
  inputs:
    - {dtype: i32, shape: [2], data: [3, 4]}
    - {dtype: i32, shape: [2], data: [1, 3]}
    - {dtype: i32, shape: [2], data: [2, 0]}
    - {dtype: i32, shape: [2], data: [1, -2]}
    - {dtype: f32, shape: [2], data: [5.0, 6.0]}
  outputs:
    - {dtype: f32, shape: [3, 4], data: [0.0, 0.0, 0.0, 0.0, 0.0, 6.0, 0.0, 5.0, 0.0, 0.0, 0.0, 0.0]}

- dialect: ge
  op: StridedSliceGrad
  source: computed
  attrs: {}
  inputs:
    - {dtype: i32, shape: [1], data: [4]}
    - {dtype: i32, shape: [1], data: [0]}
    - {dtype: i32, shape: [1], data: [4]}
    - {dtype: i32, shape: [1], data: [2]}
    - {dtype: f32, shape: [3], data: [1.0, 2.0, 3.0]}
  error: "dy does not have the shape of the selection"
  message: "the selection has shape"

- dialect: ge
  op: StridedSliceGradD
  source: computed
  attrs: {shape: [2, 3], begin: [1, 0], end: [2, 3], strides: [1, 2]}
  inputs:
    - {dtype: f32, shape: [1, 2], data: [1.0, 2.0]}
  outputs:
    - {dtype: f32, shape: [2, 3], data: [0.0, 0.0, 0.0, 1.0, 0.0, 2.0]}

- dialect: ge
  op: StridedSliceAssign
  source: computed
  attrs: {}
  inputs:
    - {dtype: i32, shape: [2, 3], data: [0, 1, 2, 3, 4, 5]}
    - {dtype: i32, shape: [2], data: [0, 2]}
    - {dtype: i32, shape: [2], data: [2, 0]}
    - {dtype: i32, shape: [2], data: [1, -1]}
    - {dtype: i32, shape: [2, 2], data: [-1, -2, -3, -4]}
  outputs:
    - {dtype: i32, shape: [2, 3], data: [0, -2, -1, 3, -4, -3]}

- dialect: ge
  op: StridedSliceAssign
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [4], data: [0.0, 1.0, 2.0, 3.0]}
    - {dtype: i32, shape: [1], data: [0]}
    - {dtype: i32, shape: [1], data: [2]}
    - {dtype: i32, shape: [1], data: [1]}
    - {dtype: f32, shape: [1], data: [9.0]}
  error: "input_value does not broadcast"
  message: "the selection has shape"

- dialect: ge
  op: StridedSliceAssignD
  source: computed
  attrs: {begin: [0, 1], end: [0, 2], strides: [1, 1], ellipsis_mask: 1, shrink_axis_mask: 2}
  inputs:
    - {dtype: f32, shape: [2, 3], data: [0.0, 1.0, 2.0, 3.0, 4.0, 5.0]}
    - {dtype: f32, shape: [2], data: [8.0, 9.0]}
  outputs:
    - {dtype: f32, shape: [2, 3], data: [0.0, 8.0, 2.0, 3.0, 9.0, 5.0]}

- dialect: ge
  op: Gather
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [3, 2], data: [0.0, 1.0, 2.0, 3.0, 4.0, 5.0]}
    - {dtype: i32, shape: [2, 2], data: [2, 0, 1, 1]}
  outputs:
    - {dtype: f32, shape: [2, 2, 2], data: [4.0, 5.0, 0.0, 1.0, 2.0, 3.0, 2.0, 3.0]}

- dialect: ge
  op: Gather
  source: computed
  attrs: {validate_indices: false}
  inputs:
    - {dtype: f32, shape: [3], data: [0.0, 1.0, 2.0]}
    - {dtype: i32, shape: [1], data: [3]}
  error: "indices are always checked"
  message: "index is out of range"

- dialect: ge
  op: GatherV2
  source: computed
  attrs: {}
  inputs:
    - {dtype: i32, shape: [2, 3, 2], data: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]}
    - {dtype: i64, shape: [2], data: [2, 0]}
    - {dtype: i32, shape: [], data: [-2]}
  outputs:
    - {dtype: i32, shape: [2, 2, 2], data: [4, 5, 0, 1, 10, 11, 6, 7]}

- dialect: ge
  op: GatherV2
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [2, 3], data: [0.0, 1.0, 2.0, 3.0, 4.0, 5.0]}
    - {dtype: i32, shape: [], data: [1]}
    - {dtype: i32, shape: [], data: [1]}
  outputs:
    - {dtype: f32, shape: [2], data: [1.0, 4.0]}

- dialect: ge
  op: GatherV2
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [3], data: [0.0, 1.0, 2.0]}
    - {dtype: i32, shape: [1], data: [-1]}
    - {dtype: i32, shape: [], data: [0]}
  error: "negative index"
  message: "index is out of range"

- dialect: ge
  op: GatherV2D
  source: computed
  attrs: {axis: 1}
  inputs:
    - {dtype: f16, shape: [2, 3], data: [0.0, 1.0, 2.0, 3.0, 4.0, 5.0]}
    - {dtype: i32, shape: [2, 1], data: [2, 0]}
  outputs:
    - {dtype: f16, shape: [2, 2, 1], data: [2.0, 0.0, 5.0, 3.0]}

- dialect: ge
  op: GatherNd
  source: upstream
  note: "upstream's example, with 1 to 4 for its letters"
  attrs: {}
  inputs:
    - {dtype: i32, shape: [2, 2], data: [1, 2, 3, 4]}
    - {dtype: i32, shape: [2, 2], data: [0, 0, 1, 1]}
  outputs:
    - {dtype: i32, shape: [2], data: [1, 4]}

- dialect: ge
  op: GatherNd
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [2, 2, 2], data: [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]}
    - {dtype: i64, shape: [2, 1, 1], data: [1, 0]}
  outputs:
    - {dtype: f32, shape: [2, 1, 2, 2], data: [4.0, 5.0, 6.0, 7.0, 0.0, 1.0, 2.0, 3.0]}

- dialect: ge
  op: GatherNd
  source: computed
  note: "K = 0"
  attrs: {}
  inputs:
    - {dtype: f32, shape: [2], data: [1.0, 2.0]}
    - {dtype: i32, shape: [2, 0], data: []}
  outputs:
    - {dtype: f32, shape: [2, 2], data: [1.0, 2.0, 1.0, 2.0]}

- dialect: ge
  op: GatherNd
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [2, 2], data: [0.0, 1.0, 2.0, 3.0]}
    - {dtype: i32, shape: [1, 2], data: [0, 2]}
  error: "index out of range"
  message: "index is out of range"

- dialect: ge
  op: ScatterNd
  source: computed
  note: "duplicates add up"
  attrs: {}
  inputs:
    - {dtype: i32, shape: [3, 1], data: [1, 3, 1]}
    - {dtype: f32, shape: [3], data: [5.0, 6.0, 7.0]}
    - {dtype: i32, shape: [1], data: [5]}
  outputs:
    - {dtype: f32, shape: [5], data: [0.0, 12.0, 0.0, 6.0, 0.0]}

- dialect: ge
  op: ScatterNd
  source: computed
  attrs: {}
  inputs:
    - {dtype: i32, shape: [1, 1], data: [4]}
    - {dtype: f32, shape: [1], data: [1.0]}
    - {dtype: i32, shape: [1], data: [4]}
  error: "index out of range"
  message: "is out of range"

- dialect: ge
  op: ScatterNdD
  source: computed
  attrs: {shape: [3, 2]}
  inputs:
    - {dtype: i64, shape: [2, 1], data: [2, 0]}
    - {dtype: i32, shape: [2, 2], data: [1, 2, 3, 4]}
  outputs:
    - {dtype: i32, shape: [3, 2], data: [3, 4, 0, 0, 1, 2]}

- dialect: ge
  op: ScatterNonAliasingAdd
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [2, 3], data: [0.0, 1.0, 2.0, 3.0, 4.0, 5.0]}
    - {dtype: i32, shape: [3, 2], data: [0, 1, 1, 2, 0, 1]}
    - {dtype: f32, shape: [3], data: [10.0, 20.0, 30.0]}
  outputs:
    - {dtype: f32, shape: [2, 3], data: [0.0, 41.0, 2.0, 3.0, 4.0, 25.0]}

- dialect: ge
  op: Select
  source: computed
  note: "a vector picks rows"
  attrs: {}
  inputs:
    - {dtype: bool, shape: [2], data: [true, false]}
    - {dtype: i32, shape: [2, 2], data: [1, 2, 3, 4]}
    - {dtype: i32, shape: [2, 2], data: [-1, -2, -3, -4]}
  outputs:
    - {dtype: i32, shape: [2, 2], data: [1, 2, -3, -4]}

- dialect: ge
  op: Select
  source: computed
  attrs: {}
  inputs:
    - {dtype: bool, shape: [2, 2], data: [true, false, false, true]}
    - {dtype: f32, shape: [2, 2], data: [1.0, 2.0, 3.0, 4.0]}
    - {dtype: f32, shape: [2, 2], data: [0.0, 0.0, 0.0, 0.0]}
  outputs:
    - {dtype: f32, shape: [2, 2], data: [1.0, 0.0, 0.0, 4.0]}

- dialect: ge
  op: Select
  source: computed
  attrs: {}
  inputs:
    - {dtype: bool, shape: [], data: [false]}
    - {dtype: f32, shape: [2], data: [1.0, 2.0]}
    - {dtype: f32, shape: [2], data: [3.0, 4.0]}
  outputs:
    - {dtype: f32, shape: [2], data: [3.0, 4.0]}

- dialect: ge
  op: Select
  source: computed
  attrs: {}
  inputs:
    - {dtype: bool, shape: [3], data: [true, false, true]}
    - {dtype: f32, shape: [2, 3], data: [0.0, 1.0, 2.0, 3.0, 4.0, 5.0]}
    - {dtype: f32, shape: [2, 3], data: [0.0, 0.0, 0.0, 0.0, 0.0, 0.0]}
  error: "a vector condition must match the first dimension"
  message: "does not fit"

- dialect: ge
  op: SelectV2
  source: computed
  note: "a vector picks columns"
  attrs: {}
  inputs:
    - {dtype: bool, shape: [2], data: [true, false]}
    - {dtype: i32, shape: [2, 2], data: [1, 2, 3, 4]}
    - {dtype: i32, shape: [2, 2], data: [-1, -2, -3, -4]}
  outputs:
    - {dtype: i32, shape: [2, 2], data: [1, -2, 3, -4]}

- dialect: ge
  op: SelectV2
  source: computed
  attrs: {}
  inputs:
    - {dtype: bool, shape: [2, 1], data: [true, false]}
    - {dtype: f32, shape: [3], data: [1.0, 2.0, 3.0]}
    - {dtype: f32, shape: [], data: [-1.0]}
  outputs:
    - {dtype: f32, shape: [2, 3], data: [1.0, 2.0, 3.0, -1.0, -1.0, -1.0]}

- dialect: ge
  op: InplaceUpdate
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [3, 2], data: [0.0, 1.0, 2.0, 3.0, 4.0, 5.0]}
    - {dtype: i32, shape: [2], data: [2, 0]}
    - {dtype: f32, shape: [2, 2], data: [10.0, 11.0, 12.0, 13.0]}
  outputs:
    - {dtype: f32, shape: [3, 2], data: [12.0, 13.0, 2.0, 3.0, 10.0, 11.0]}

- dialect: ge
  op: InplaceUpdate
  source: computed
  note: "indices wrap, and the last update wins"
  attrs: {}
  inputs:
    - {dtype: i32, shape: [3], data: [0, 0, 0]}
    - {dtype: i32, shape: [3], data: [-1, 2, 3]}
    - {dtype: i32, shape: [3], data: [1, 2, 3]}
  outputs:
    - {dtype: i32, shape: [3], data: [3, 0, 2]}

- dialect: ge
  op: InplaceUpdate
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [3, 2], data: [0.0, 1.0, 2.0, 3.0, 4.0, 5.0]}
    - {dtype: i64, shape: [1], data: [0]}
    - {dtype: f32, shape: [1, 2], data: [1.0, 1.0]}
  error: "indices must be i32"
  message: "must be i32"

- dialect: ge
  op: InplaceAdd
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [3, 2], data: [0.0, 1.0, 2.0, 3.0, 4.0, 5.0]}
    - {dtype: i32, shape: [2], data: [1, 1]}
    - {dtype: f32, shape: [2, 2], data: [10.0, 20.0, 100.0, 200.0]}
  outputs:
    - {dtype: f32, shape: [3, 2], data: [0.0, 1.0, 112.0, 223.0, 4.0, 5.0]}

- dialect: ge
  op: InplaceSub
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [3, 2], data: [0.0, 1.0, 2.0, 3.0, 4.0, 5.0]}
    - {dtype: i32, shape: [1], data: [-1]}
    - {dtype: f32, shape: [1, 2], data: [1.0, 10.0]}
  outputs:
    - {dtype: f32, shape: [3, 2], data: [0.0, 1.0, 2.0, 3.0, 3.0, -5.0]}

- dialect: ge
  op: InplaceUpdateD
  source: computed
  attrs: {indices: [1]}
  inputs:
    - {dtype: f32, shape: [3, 2], data: [0.0, 1.0, 2.0, 3.0, 4.0, 5.0]}
    - {dtype: f32, shape: [1, 2], data: [8.0, 9.0]}
  outputs:
    - {dtype: f32, shape: [3, 2], data: [0.0, 1.0, 8.0, 9.0, 4.0, 5.0]}

- dialect: ge
  op: InplaceAddD
  source: computed
  attrs: {indices: [2, 0]}
  inputs:
    - {dtype: i32, shape: [3], data: [1, 2, 3]}
    - {dtype: i32, shape: [2], data: [10, 20]}
  outputs:
    - {dtype: i32, shape: [3], data: [21, 2, 13]}

- dialect: ge
  op: InplaceSubD
  source: computed
  attrs: {indices: [0]}
  inputs:
    - {dtype: f16, shape: [2, 2], data: [1.0, 2.0, 3.0, 4.0]}
    - {dtype: f16, shape: [1, 2], data: [0.5, 5.0]}
  outputs:
    - {dtype: f16, shape: [2, 2], data: [0.5, -3.0, 3.0, 4.0]}

- dialect: ge
  op: SegmentMax
  source: computed
  note: "empty segments are 0; the others can be negative"
  attrs: {}
  inputs:
    - {dtype: f32, shape: [3, 2], data: [-1.0, -5.0, -3.0, -2.0, 4.0, -7.0]}
    - {dtype: i32, shape: [3], data: [1, 1, 3]}
  outputs:
    - {dtype: f32, shape: [4, 2], data: [0.0, 0.0, -1.0, -2.0, 0.0, 0.0, 4.0, -7.0]}

- dialect: ge
  op: SegmentMax
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [2], data: [1.0, 2.0]}
    - {dtype: i32, shape: [2], data: [1, 0]}
  error: "ids decrease"
  message: "ids decrease"

- dialect: ge
  op: SegmentMax
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [2], data: [1.0, 2.0]}
    - {dtype: i32, shape: [2], data: [-1, 0]}
  error: "negative id"
  message: "id is negative"

- dialect: ge
  op: SegmentMaxD
  source: computed
  attrs: {segment_ids: [0, 0, 2, 3]}
  inputs:
    - {dtype: i32, shape: [4], data: [3, 9, -4, 1]}
  outputs:
    - {dtype: i32, shape: [4], data: [9, 0, -4, 1]}

- dialect: ge
  op: UnsortedSegmentSum
  source: computed
  note: "id -1 is dropped; segment 1 is empty"
  attrs: {}
  inputs:
    - {dtype: f32, shape: [4, 2], data: [1.0, 2.0, 3.0, -4.0, 5.0, 6.0, 7.0, 8.0]}
    - {dtype: i32, shape: [4], data: [2, 0, -1, 2]}
    - {dtype: i32, shape: [], data: [3]}
  outputs:
    - {dtype: f32, shape: [3, 2], data: [3.0, -4.0, 0.0, 0.0, 8.0, 10.0]}

- dialect: ge
  op: UnsortedSegmentSumD
  source: computed
  attrs: {num_segments: 3}
  inputs:
    - {dtype: i32, shape: [2, 2], data: [2, 3, -4, 5]}
    - {dtype: i32, shape: [2, 2], data: [0, 2, 0, 2]}
  outputs:
    - {dtype: i32, shape: [3], data: [-2, 0, 8]}

- dialect: ge
  op: UnsortedSegmentProd
  source: computed
  note: "id -1 is dropped; segment 1 is empty"
  attrs: {}
  inputs:
    - {dtype: f32, shape: [4, 2], data: [1.0, 2.0, 3.0, -4.0, 5.0, 6.0, 7.0, 8.0]}
    - {dtype: i32, shape: [4], data: [2, 0, -1, 2]}
    - {dtype: i32, shape: [], data: [3]}
  outputs:
    - {dtype: f32, shape: [3, 2], data: [3.0, -4.0, 1.0, 1.0, 7.0, 16.0]}

- dialect: ge
  op: UnsortedSegmentProdD
  source: computed
  attrs: {num_segments: 3}
  inputs:
    - {dtype: i32, shape: [2, 2], data: [2, 3, -4, 5]}
    - {dtype: i32, shape: [2, 2], data: [0, 2, 0, 2]}
  outputs:
    - {dtype: i32, shape: [3], data: [-8, 1, 15]}

- dialect: ge
  op: UnsortedSegmentMax
  source: computed
  note: "id -1 is dropped; segment 1 is empty"
  attrs: {}
  inputs:
    - {dtype: f32, shape: [4, 2], data: [1.0, 2.0, 3.0, -4.0, 5.0, 6.0, 7.0, 8.0]}
    - {dtype: i32, shape: [4], data: [2, 0, -1, 2]}
    - {dtype: i32, shape: [], data: [3]}
  outputs:
    - {dtype: f32, shape: [3, 2], data: [3.0, -4.0, -3.4028235e+38, -3.4028235e+38, 7.0, 8.0]}

- dialect: ge
  op: UnsortedSegmentMaxD
  source: computed
  attrs: {num_segments: 3}
  inputs:
    - {dtype: i32, shape: [2, 2], data: [2, 3, -4, 5]}
    - {dtype: i32, shape: [2, 2], data: [0, 2, 0, 2]}
  outputs:
    - {dtype: i32, shape: [3], data: [2, -2147483648, 5]}

- dialect: ge
  op: UnsortedSegmentMin
  source: computed
  note: "id -1 is dropped; segment 1 is empty"
  attrs: {}
  inputs:
    - {dtype: f32, shape: [4, 2], data: [1.0, 2.0, 3.0, -4.0, 5.0, 6.0, 7.0, 8.0]}
    - {dtype: i32, shape: [4], data: [2, 0, -1, 2]}
    - {dtype: i32, shape: [], data: [3]}
  outputs:
    - {dtype: f32, shape: [3, 2], data: [3.0, -4.0, 3.4028235e+38, 3.4028235e+38, 1.0, 2.0]}

- dialect: ge
  op: UnsortedSegmentMinD
  source: computed
  attrs: {num_segments: 3}
  inputs:
    - {dtype: i32, shape: [2, 2], data: [2, 3, -4, 5]}
    - {dtype: i32, shape: [2, 2], data: [0, 2, 0, 2]}
  outputs:
    - {dtype: i32, shape: [3], data: [-4, 2147483647, 3]}

- dialect: ge
  op: UnsortedSegmentSum
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [2], data: [1.0, 2.0]}
    - {dtype: i32, shape: [2], data: [0, 2]}
    - {dtype: i32, shape: [], data: [2]}
  error: "id is not below num_segments"
  message: "id is out of range"

- dialect: ge
  op: UnsortedSegmentMax
  source: computed
  note: "the initial value takes part"
  attrs: {}
  inputs:
    - {dtype: f16, shape: [2], data: [-.inf, 1.0]}
    - {dtype: i32, shape: [2], data: [0, 2]}
    - {dtype: i32, shape: [], data: [3]}
  outputs:
    - {dtype: f16, shape: [3], data: [-65504.0, -65504.0, 1.0]}

- dialect: ge
  op: Cumsum
  source: computed
  attrs: {exclusive: false, reverse: false}
  inputs:
    - {dtype: i32, shape: [4], data: [1, 2, 3, 4]}
    - {dtype: i32, shape: [], data: [0]}
  outputs:
    - {dtype: i32, shape: [4], data: [1, 3, 6, 10]}

- dialect: ge
  op: Cumsum
  source: computed
  attrs: {exclusive: false, reverse: true}
  inputs:
    - {dtype: i32, shape: [4], data: [1, 2, 3, 4]}
    - {dtype: i32, shape: [], data: [0]}
  outputs:
    - {dtype: i32, shape: [4], data: [10, 9, 7, 4]}

- dialect: ge
  op: Cumsum
  source: computed
  attrs: {exclusive: true, reverse: false}
  inputs:
    - {dtype: i32, shape: [4], data: [1, 2, 3, 4]}
    - {dtype: i32, shape: [], data: [0]}
  outputs:
    - {dtype: i32, shape: [4], data: [0, 1, 3, 6]}

- dialect: ge
  op: Cumsum
  source: computed
  attrs: {exclusive: true, reverse: true}
  inputs:
    - {dtype: i32, shape: [4], data: [1, 2, 3, 4]}
    - {dtype: i32, shape: [], data: [0]}
  outputs:
    - {dtype: i32, shape: [4], data: [9, 7, 4, 0]}

- dialect: ge
  op: Cumsum
  source: computed
  note: "wraps"
  attrs: {}
  inputs:
    - {dtype: i8, shape: [3], data: [100, 100, 100]}
    - {dtype: i32, shape: [], data: [0]}
  outputs:
    - {dtype: i8, shape: [3], data: [100, -56, 44]}

- dialect: ge
  op: Cumsum
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [1], data: [1.0]}
    - {dtype: i32, shape: [], data: [1]}
  error: "axis out of range"
  message: "axis 1 is out of range"

- dialect: ge
  op: CumsumD
  source: computed
  attrs: {axis: -1}
  inputs:
    - {dtype: f32, shape: [2, 3], data: [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]}
  outputs:
    - {dtype: f32, shape: [2, 3], data: [1.0, 3.0, 6.0, 4.0, 9.0, 15.0]}

- dialect: ge
  op: Cumprod
  source: computed
  attrs: {exclusive: true}
  inputs:
    - {dtype: f32, shape: [4], data: [2.0, 3.0, 0.0, 5.0]}
    - {dtype: i64, shape: [], data: [0]}
  outputs:
    - {dtype: f32, shape: [4], data: [1.0, 2.0, 6.0, 0.0]}

- dialect: ge
  op: Cumprod
  source: computed
  attrs: {}
  inputs:
    - {dtype: c64, shape: [3], data: [[0.0, 1.0], [0.0, 1.0], [2.0, 1.0]]}
    - {dtype: i32, shape: [], data: [0]}
  outputs:
    - {dtype: c64, shape: [3], data: [[0.0, 1.0], [-1.0, 0.0], [-2.0, -1.0]]}

- dialect: ge
  op: CumprodD
  source: computed
  attrs: {axis: 0, reverse: true}
  inputs:
    - {dtype: i32, shape: [3, 2], data: [1, 2, 3, 4, 5, 6]}
  outputs:
    - {dtype: i32, shape: [3, 2], data: [15, 48, 15, 24, 5, 6]}

- dialect: ge
  op: CumulativeLogsumexp
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [3], data: [0.0, 1.0, 2.0]}
    - {dtype: i32, shape: [], data: [0]}
  outputs:
    - {dtype: f32, shape: [3], data: [0.0, 1.3132617, 2.4076061]}

- dialect: ge
  op: CumulativeLogsumexp
  source: computed
  attrs: {exclusive: true}
  inputs:
    - {dtype: f32, shape: [3], data: [1000.0, 1000.0, -.inf]}
    - {dtype: i16, shape: [], data: [0]}
  outputs:
    - {dtype: f32, shape: [3], data: [-.inf, 1000.0, 1000.6932]}

- dialect: ge
  op: CumulativeLogsumexpD
  source: computed
  attrs: {axis: 1, reverse: true}
  inputs:
    - {dtype: f64, shape: [2, 3], data: [0.0, -.inf, -.inf, 1.0, 2.0, 3.0]}
  outputs:
    - {dtype: f64, shape: [2, 3], data: [0.0, -.inf, -.inf, 3.4076059644443806, 3.313261687518223, 3.0]}

- dialect: ge
  op: TopK
  source: computed
  note: "ties go to the lower position"
  attrs: {}
  inputs:
    - {dtype: f32, shape: [2, 4], data: [1.0, 5.0, 3.0, 5.0, 0.0, -1.0, 0.0, 2.0]}
    - {dtype: i32, shape: [], data: [3]}
  outputs:
    - {dtype: f32, shape: [2, 3], data: [5.0, 5.0, 3.0, 2.0, 0.0, 0.0]}
    - {dtype: i32, shape: [2, 3], data: [1, 3, 2, 3, 0, 2]}

- dialect: ge
  op: TopK
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [3], data: [1.0, .nan, .inf]}
    - {dtype: i32, shape: [], data: [2]}
  outputs:
    - {dtype: f32, shape: [2], data: [.nan, .inf]}
    - {dtype: i32, shape: [2], data: [1, 2]}

- dialect: ge
  op: TopK
  source: computed
  attrs: {}
  inputs:
    - {dtype: i32, shape: [2], data: [1, 2]}
    - {dtype: i32, shape: [], data: [0]}
  outputs:
    - {dtype: i32, shape: [0], data: []}
    - {dtype: i32, shape: [0], data: []}

- dialect: ge
  op: TopK
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [2], data: [1.0, 2.0]}
    - {dtype: i32, shape: [], data: [3]}
  error: "k is above the last dimension"
  message: "k is 3"

- dialect: ge
  op: TopKD
  source: computed
  attrs: {k: 2}
  inputs:
    - {dtype: f16, shape: [1, 4], data: [1.0, 4.0, 2.0, 3.0]}
    - {dtype: f16, shape: [8], data: [0.0, 1.0, 2.0, 3.0, 0.0, 0.0, 0.0, 0.0]}
  outputs:
    - {dtype: f16, shape: [1, 2], data: [4.0, 3.0]}
    - {dtype: i32, shape: [1, 2], data: [1, 3]}

- dialect: ge
  op: TopKD
  source: computed
  attrs: {k: 2, dim: 0, largest: false}
  inputs:
    - {dtype: f32, shape: [3, 2], data: [3.0, 1.0, 1.0, 1.0, 2.0, 0.0]}
    - {dtype: f16, shape: [6], data: [0.0, 1.0, 2.0, 0.0, 0.0, 0.0]}
  outputs:
    - {dtype: f32, shape: [2, 2], data: [1.0, 0.0, 2.0, 1.0]}
    - {dtype: i32, shape: [2, 2], data: [1, 2, 2, 0]}

- dialect: ge
  op: TopKD
  source: computed
  attrs: {k: 1}
  inputs:
    - {dtype: f16, shape: [3], data: [1.0, 2.0, 3.0]}
    - {dtype: f16, shape: [3], data: [0.0, 1.0, 2.0]}
  error: "assist_seq must have 2N elements"
  message: "assist_seq has shape"

- dialect: ge
  op: InTopK
  source: computed
  note: "outside; tied; NaN in the row; class out of range; inside"
  attrs: {}
  inputs:
    - {dtype: f32, shape: [5, 3], data: [0.125, 0.5, 0.25, 0.5, 0.5, 0.5, 1.0, .nan, 0.0, 1.0, 2.0, 3.0, 1.0, 2.0, 3.0]}
    - {dtype: i32, shape: [5], data: [0, 2, 0, 3, 1]}
    - {dtype: i32, shape: [], data: [2]}
  outputs:
    - {dtype: bool, shape: [5], data: [false, true, false, false, true]}

- dialect: ge
  op: InTopKD
  source: computed
  attrs: {k: 1}
  inputs:
    - {dtype: f32, shape: [2, 3], data: [1.0, 3.0, 2.0, 3.0, 3.0, 1.0]}
    - {dtype: i64, shape: [2], data: [2, 1]}
  outputs:
    - {dtype: bool, shape: [2], data: [false, true]}

- dialect: ge
  op: Proposal
  source: computed
  note: "anchors 0..15, 16..31, 32..47; the third is clipped and then too small"
  attrs: {ratio: [1.0], scale: [1.0], post_nms_topn: 16}
  inputs:
    - {dtype: f32, shape: [1, 2, 1, 3], data: [0.0, 0.0, 0.0, 0.5, 0.75, 0.25]}
    - {dtype: f32, shape: [1, 4, 1, 3], data: [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]}
    - {dtype: f32, shape: [1, 3], data: [32.0, 40.0, 1.0]}
  outputs:
    - {dtype: f32, shape: [1, 5, 16], data: [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 16.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 32.0, 16.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 16.0, 16.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]}
    - {dtype: i32, shape: [1, 8], data: [2, 0, 0, 0, 0, 0, 0, 0]}

- dialect: ge
  op: Proposal
  source: computed
  note: "two anchors, deltas and suppression"
  attrs: {ratio: [0.5, 2.0], scale: [2.0], min_size: 4.0, iou_threshold: 0.4, post_nms_topn: 16}
  inputs:
    - {dtype: f32, shape: [1, 4, 1, 2], data: [0.0, 0.0, 0.0, 0.0, 0.5, 0.875, 0.75, 0.625]}
    - {dtype: f32, shape: [1, 8, 1, 2], data: [0.25, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, -0.5]}
    - {dtype: f32, shape: [1, 3], data: [64.0, 64.0, 1.0]}
  outputs:
    - {dtype: f32, shape: [1, 5, 16], data: [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 47.0, 19.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 20.0, 30.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]}
    - {dtype: i32, shape: [1, 8], data: [2, 0, 0, 0, 0, 0, 0, 0]}

- dialect: ge
  op: Proposal
  source: computed
  attrs: {post_nms_topn: 16}
  inputs:
    - {dtype: f32, shape: [1, 2, 1, 1], data: [0.0, 0.0]}
    - {dtype: f32, shape: [1, 4, 1, 1], data: [0.0, 0.0, 0.0, 0.0]}
    - {dtype: f32, shape: [1, 3], data: [32.0, 32.0, 1.0]}
  error: "the default ratio and scale make 9 anchors, but the inputs have 1"
  message: "make 9 anchors"

- dialect: ge
  op: Proposal
  source: computed
  attrs: {ratio: [1.0], scale: [1.0], post_nms_topn: 10}
  inputs:
    - {dtype: f32, shape: [1, 2, 1, 1], data: [0.0, 0.0]}
    - {dtype: f32, shape: [1, 4, 1, 1], data: [0.0, 0.0, 0.0, 0.0]}
    - {dtype: f32, shape: [1, 3], data: [32.0, 32.0, 1.0]}
  error: "post_nms_topn is not a multiple of 16"
  message: "multiple of 16"

- dialect: ge
  op: ProposalD
  source: computed
  note: "two images; in the first, box 1 suppresses box 0"
  attrs: {post_nms_topn: 16, output_actual_rois_num: true}
  inputs:
    - {dtype: f32, shape: [2, 2, 1, 3], data: [0.0, 0.0, 0.0, 0.5, 0.75, 0.25, 0.0, 0.0, 0.0, 0.75, 0.0, 0.875]}
    - {dtype: f32, shape: [2, 4, 1, 3], data: [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]}
    - {dtype: f32, shape: [2, 3], data: [100.0, 100.0, 1.0, 58.0, 100.0, 1.0]}
    - {dtype: f32, shape: [2, 4, 1, 3], data: [0.0, 2.0, 40.0, 0.0, 0.0, 40.0, 19.0, 21.0, 59.0, 19.0, 19.0, 59.0, 0.0, 2.0, 40.0, 0.0, 0.0, 40.0, 19.0, 21.0, 59.0, 19.0, 19.0, 59.0]}
  outputs:
    - {dtype: f32, shape: [2, 5, 16], data: [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 2.0, 40.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 40.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 22.0, 60.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 20.0, 60.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 40.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 40.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 60.0, 20.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 57.0, 20.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]}
    - {dtype: i32, shape: [2, 8], data: [2, 0, 0, 0, 0, 0, 0, 0, 2, 0, 0, 0, 0, 0, 0, 0]}

- dialect: ge
  op: ReadSelect
  source: computed
  attrs: {stride_list: [1, 1, 2, 3, 1]}
  inputs:
    - {dtype: f16, shape: [1, 1, 3, 4, 1], data: [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0, 11.0]}
  outputs:
    - {dtype: f16, shape: [1, 1, 2, 2, 1], data: [0.0, 3.0, 8.0, 11.0]}

- dialect: ge
  op: ReadSelect
  source: computed
  note: "entries 0, 1 and 4 are ignored"
  attrs: {stride_list: [2, 1, 1, 1, 2]}
  inputs:
    - {dtype: i8, shape: [2, 1, 1, 1, 2], data: [0, 1, 2, 3]}
  outputs:
    - {dtype: i8, shape: [2, 1, 1, 1, 2], data: [0, 1, 2, 3]}

- dialect: ge
  op: ReadSelect
  source: computed
  attrs: {}
  inputs:
    - {dtype: f16, shape: [2, 2], data: [0.0, 1.0, 2.0, 3.0]}
  error: "x must have rank 5"
  message: "rank 5"

- dialect: ge
  op: WriteSelect
  source: computed
  attrs: {}
  inputs:
    - {dtype: f32, shape: [2, 2], data: [0.0, 1.0, 2.0, 3.0]}
  outputs:
    - {dtype: f32, shape: [2, 2], data: [0.0, 1.0, 2.0, 3.0]}

- dialect: ge
  op: StridedRead
  source: computed
  note: "no element is skipped"
  attrs: {axis: 1, stride: 2}
  inputs:
    - {dtype: f16, shape: [1, 4, 1, 1, 2], data: [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]}
  outputs:
    - {dtype: f16, shape: [1, 4, 1, 1, 2], data: [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]}

- dialect: ge
  op: StridedWrite
  source: computed
  attrs: {axis: 1, stride: 4}
  inputs:
    - {dtype: i8, shape: [1, 2, 1, 1, 2], data: [0, 1, 2, 3]}
  outputs:
    - {dtype: i8, shape: [1, 2, 1, 1, 2], data: [0, 1, 2, 3]}

- dialect: ge
  op: StridedWrite
  source: computed
  attrs: {stride: 0}
  inputs:
    - {dtype: i8, shape: [1, 2], data: [0, 1]}
  error: "stride is below 1"
  message: "at least 1"
