# The ops that the manual of version 0.1 lists, by dialect.
ai.onnx.preview: >-
  FlexAttention
ai.onnx.preview.training: >-
  Adagrad Adam Momentum
caffe2: >-
  Abs Add AddGradient Alias And AveragePool BitwiseAnd BitwiseOr BitwiseXor Cast Clip Concat
  ConstantFill Conv Copy Div DivGradient Dropout Elu EQ Exp FC Flatten Gather GE GT LayerNorm LE
  LeakyRelu Log LRN LT MatMul Max MaxPool Min Mul MulGradient NCHW2NHWC NE Negative NHWC2NCHW Not Or
  PRelu ReduceMax ReduceMean ReduceMin ReduceSum Relu Reshape Scale Shape Sigmoid Sign Softmax
  SparseLengthsSum SparseLengthsWeightedSum SpatialBN Split Sqr Sqrt Squeeze StopGradient Sub
  SubGradient Sum SumReduceLike Tanh Transpose Xor
com.microsoft: >-
  BiasGelu DequantizeLinear DynamicQuantizeLSTM DynamicQuantizeMatMul EmbedLayerNormalization
  FastGelu FusedConv FusedGemm FusedMatMul GatherBlockQuantized Gelu MatMulIntegerToFloat
  MatMulNBits QGemm QLinearAdd QLinearAveragePool QLinearConcat QLinearGlobalAveragePool
  QLinearLeakyRelu QLinearMul QLinearSigmoid QLinearSoftmax QLinearWhere QuantizeLinear QuickGelu
  SkipLayerNormalization SkipSimplifiedLayerNormalization
core: >-
  align arange arg_max arg_min argsort average_pool batch_norm checked_divide combine concat conv
  conv_transpose decode depth_to_space determinant einsum elu encode erf exp expm1 flatten
  floor_divide fourier gather gather_elements gather_nd gelu gelu_tanh group_norm gru hard_sigmoid
  infer_reshape interpolate layer_norm leaky_relu local_response_norm log log1p log_softmax lookup
  lp_pool lstm matmul max_pool max_pool_positions modulo moments narrow non_max_suppression one_hot
  overlap_add pad pow random_normal random_uniform reduce_log_sum_exp reduce_max reduce_mean
  reduce_min reduce_norm reduce_product reduce_sum repeat_each rms_norm rnn roi_align roi_pool
  sample scale_and_shift scan scatter_elements scatter_nd sigmoid sign slice softmax softplus
  space_to_depth split split_evenly squeeze stack sum_pool tanh tile top_k transpose true_positions
  unique unsqueeze
ge: >-
  Abs Add AddN ArgMax ArgMin AvgPool BatchMatMul BatchToSpaceND BiasAdd BroadcastTo Cast Ceil
  ConcatV2 Conv2D Conv2DBackpropInput Crop Cumprod CumprodD Cumsum CumsumD CumulativeLogsumexp
  CumulativeLogsumexpD DepthwiseConv2dNative Einsum Elu Equal Erf Erfc Exp ExpandDims Fill Floor
  FusedBatchNorm Gather GatherNd GatherV2 GatherV2D Greater GreaterEqual Identity IdentityN
  InplaceAdd InplaceAddD InplaceSub InplaceSubD InplaceUpdate InplaceUpdateD InTopK InTopKD
  LeakyRelu Less LessEqual Log LogicalAnd LogicalNot LogicalOr LogSoftmax MatMul Max Maximum MaxPool
  Mean Min Minimum MirrorPad Mul Neg NotEqual OneHot OneHotD Pack Pad PassThrough Pow Prod Proposal
  ProposalD Range RangeD ReadSelect RealDiv Reciprocal Relu Relu6 Reshape ResizeBilinear ReverseV2
  ReverseV2D Rsqrt ScatterNd ScatterNdD ScatterNonAliasingAdd SegmentMax SegmentMaxD Select SelectV2
  Shape Sigmoid Slice SliceD Softmax Softplus SpaceToBatchND Split SplitV Sqrt Square
  SquaredDifference Squeeze StridedRead StridedSlice StridedSliceAssign StridedSliceAssignD
  StridedSliceD StridedSliceGrad StridedSliceGradD StridedWrite Sub Sum Tanh Tile TileD TileWithAxis
  TopK TopKD Transpose Unpack UnsortedSegmentMax UnsortedSegmentMaxD UnsortedSegmentMin
  UnsortedSegmentMinD UnsortedSegmentProd UnsortedSegmentProdD UnsortedSegmentSum
  UnsortedSegmentSumD WriteSelect ZerosLike
mil: >-
  abs add avg_pool batch_norm cast ceil clip concat conv conv_transpose elu equal erf exp
  expand_dims fill floor floor_div gather gelu greater greater_equal identity instance_norm inverse
  layer_norm leaky_relu less less_equal linear log logical_and logical_not logical_or logical_xor
  matmul max_pool maximum minimum mod mul not_equal pad pixel_shuffle pow prelu range_1d real_div
  reduce_argmax reduce_max reduce_mean reduce_min reduce_prod reduce_sum relu relu6 reshape rsqrt
  scaled_dot_product_attention select shape sigmoid sigmoid_hard silu slice_by_index slice_by_size
  softmax softplus split sqrt square squeeze stack sub tanh thresholded_relu tile transpose
  upsample_bilinear upsample_nearest_neighbor
onnx: >-
  Abs Acos Acosh Add AffineGrid And ArgMax ArgMin ArrayFeatureExtractor Asin Asinh Atan Atanh
  Attention AveragePool BatchNormalization Bernoulli Binarizer BitCast BitShift BitwiseAnd
  BitwiseNot BitwiseOr BitwiseXor BlackmanWindow Cast CastLike CausalConvWithState Ceil Celu
  CenterCropPad Clip Col2Im Compress Concat ConcatFromSequence Constant ConstantOfShape Conv
  ConvInteger ConvTranspose Cos Cosh CumProd CumSum DeformConv DepthToSpace DequantizeLinear Det DFT
  Div Dropout DynamicQuantizeLinear Einsum Elu Equal Erf Exp Expand EyeLike FeatureVectorizer
  Flatten Floor Gather GatherElements GatherND Gelu Gemm GlobalAveragePool GlobalLpPool
  GlobalMaxPool Greater GreaterOrEqual GridSample GroupNormalization GRU HammingWindow HannWindow
  Hardmax HardSigmoid HardSwish Identity If Imputer InstanceNormalization IsInf IsNaN LabelEncoder
  LayerNormalization LeakyRelu Less LessOrEqual LinearAttention LinearClassifier LinearRegressor Log
  LogSoftmax Loop LpNormalization LpPool LRN LSTM MatMul MatMulInteger Max MaxPool MaxRoiPool
  MaxUnpool Mean MeanVarianceNormalization MelWeightMatrix Min Mish Mod Mul Multinomial Neg
  NegativeLogLikelihoodLoss NonMaxSuppression NonZero Normalizer Not OneHot OneHotEncoder Optional
  OptionalGetElement OptionalHasElement Or Pad Pow PRelu QLinearConv QLinearMatMul QuantizeLinear
  RandomNormal RandomNormalLike RandomUniform RandomUniformLike Range Reciprocal ReduceL1 ReduceL2
  ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum ReduceSumSquare
  Relu Reshape Resize ReverseSequence RMSNormalization RNN RoiAlign RotaryEmbedding Round Scaler
  Scan Scatter ScatterElements ScatterND Selu SequenceAt SequenceConstruct SequenceEmpty
  SequenceErase SequenceInsert SequenceLength SequenceMap Shape Shrink Sigmoid Sign
  SimplifiedLayerNormalization Sin Sinh Size Slice Softmax SoftmaxCrossEntropyLoss Softplus Softsign
  SpaceToDepth Split SplitToSequence Sqrt Squeeze STFT Sub Sum SVMClassifier SVMRegressor Swish Tan
  Tanh TensorScatter TfIdfVectorizer ThresholdedRelu Tile TopK Transpose TreeEnsemble
  TreeEnsembleClassifier TreeEnsembleRegressor Trilu Unique Unsqueeze Upsample Where Xor ZipMap
torch: >-
  BatchGather BatchMatMul DotProduct ExpandDims FCTransposed SparseLengthsSum
  SparseLengthsSumFused8BitRowwise SparseLengthsWeightedSum
