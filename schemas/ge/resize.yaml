# TensorFlow's resizing of images.
version: 1
dialect: ge
ops:
  - op: ResizeBilinear
    doc: Gives NHWC images this height and width by linear interpolation.
    sig: (T x, ints size; bool align_corners=false, bool half_pixel_centers=false) -> f32
    types: {T: [number]}
    like: onnx.Resize
    body: return resize_linearly(f32(x), [1, 2], size, align_corners, half_pixel_centers)
    examples:
      - ResizeBilinear(f32[[[[0], [4]]]], i32[1, 4]) -> f32[[[[0], [2], [4], [4]]]]
