# Fourier transforms, windows and filter banks. A last axis of 1 holds a real number, and of 2 a complex one.
version: 1
dialect: onnx
opset: 29
ops:
  - op: DFT
    since: 20
    doc: >
      The discrete Fourier transform along an axis, which is first cut or padded with zeros to `dft_length`.
      With `onesided`, the forward transform gives only the first half of the spectrum, and the inverse takes
      that half and gives a real signal.
    sig: (T input, int? dft_length, int axis=-2; int inverse=0, int onesided=0) -> T
    types: &floats {T: [float]}
    body: |
      a, parts = resolve_axis(axis, input.rank), input.shape[-1]
      check a < input.rank - 1 and (parts == 1 or parts == 2), "the last axis must hold the parts of a number, and cannot be transformed"
      Before, given, After = input.shape[:a], input.shape[a], input.shape[a+1:-1]
      mirrored = inverse and onesided
      n = dft_length if dft_length != none else (2 * (given - 1) if mirrored else given)
      check n >= 1, "the length must be positive"
      def element(part, i, p, s):
        x = T.arithmetic(input.at([p, min(i, n - i) if mirrored else i, s, part], outside=0))
        return -x if mirrored and part == 1 and 2 * i > n else x
      Signal[part in parts, i in n, p in Before, s in After] = element(part, i, p, s)
      Spectrum = reshape(fourier(reshape(Signal, [parts, n, product([Before, After])]), inverse != 0),
          [2, n, Before, After])
      length = n // 2 + 1 if onesided and not inverse else n
      Y[p in Before, k in length, s in After, part in 1 if mirrored else 2] = Spectrum[part, k, p, s]
      return T(Y / T.arithmetic(n) if inverse else Y)
    examples:
      - DFT(f32[[1], [2], [3], [4]], onesided=1) -> f32[[10, 0], [-2, 2], [-2, 0]]
      - DFT(f32[[10, 0], [-2, 2], [-2, 0]], inverse=1, onesided=1) -> f32[[1], [2], [3], [4]]

  - op: DFT
    until: 19
    doc: The discrete Fourier transform, with the axis as an attribute that is 1 by default.
    sig: (T input, int? dft_length; int axis=1, int inverse=0, int onesided=0) -> T
    types: *floats
    body: return onnx.DFT@20(input, dft_length, axis, inverse, onesided)
    examples:
      - DFT(f32[[[1, 1], [2, 0]]]) -> f32[[[3, 1], [-1, 1]]]

  - op: STFT
    doc: The Fourier transforms of overlapping, windowed frames of a signal, [batch, time, parts].
    sig: (T signal, int frame_step, T? window, int? frame_length; int onesided=1) -> T
    types: *floats
    body: |
      if signal.rank == 2: signal = unsqueeze(signal, [2])
      check signal.rank == 3, "the signal needs three axes"
      N, time, parts = signal.shape
      length = window.size if window != none else (time if frame_length == none else frame_length)
      check frame_length == none or frame_length == length, "frame_length is not the size of the window"
      check frame_step > 0 and length <= time, "the step must be positive, and a frame no longer than the signal"
      Frames[n in N, f in (time - length) // frame_step + 1, i in length, part in parts] = signal[n, f*frame_step + i,
          part]
      return onnx.DFT@20(Frames if window == none else Frames * reshape(window, [length, 1]), onesided=onesided)
    examples:
      - STFT(f32[[[1], [2], [4]]], 1, f32[1, 10]) -> f32[[[[21, 0], [-19, 0]], [[42, 0], [-38, 0]]]]

  - op: cosine_window
    internal: true
    doc: >
      The sum of cosines of 0, 1, 2... cycles with these weights. A symmetric window ends as it starts;
      a periodic one a step before.
    sig: (int size; floats weights, int periodic, int output_datatype) -> tensor
    body: |
      angle = 6.283185307179586 / (size if periodic else max(size - 1, 1))
      Y[i in size] = onnx.element_type(output_datatype)(sum([weights[k] * libm("cos",
          angle * k * i) for k in len(weights)]))
      return Y
    examples:
      - cosine_window(2, [3.0, 1.0], 1, 1) -> f32[4, 2]

  - op: HannWindow
    doc: The Hann window.
    sig: &window (int size; int periodic=1, int output_datatype=1) -> tensor
    body: return onnx.cosine_window(size, [0.5, -0.5], periodic, output_datatype)
    examples:
      - HannWindow(4) -> f32[0, 0.5, 1, 0.5]

  - op: HammingWindow
    until: 28
    doc: The Hamming window, with a constant term of 25/46.
    sig: *window
    body: return onnx.cosine_window(size, [25 / 46, -21 / 46], periodic, output_datatype)
    examples:
      - HammingWindow(3, periodic=0) -> f32[0.086957, 1, 0.086957]

  - op: HammingWindow
    since: 29
    doc: The Hamming window, alpha less beta times a cosine.
    sig: (int size; int periodic=1, int output_datatype=1, float alpha=0.54, float beta=0.46) -> tensor
    body: return onnx.cosine_window(size, [alpha, -beta], periodic, output_datatype)
    examples:
      - HammingWindow(3, periodic=0) -> f32[0.08, 1, 0.08]

  - op: BlackmanWindow
    doc: The Blackman window.
    sig: *window
    body: return onnx.cosine_window(size, [0.42, -0.5, 0.08], periodic, output_datatype)
    examples:
      - BlackmanWindow(4) -> f32[0, 0.34, 1, 0.34]

  - op: MelWeightMatrix
    doc: Triangular filters, evenly spaced in mels, with a row for each bin of a one-sided spectrum.
    sig: (int num_mel_bins, int dft_length, int sample_rate, float lower_edge_hertz, float upper_edge_hertz;
          int output_datatype=1) -> tensor
    body: |
      def mel(hertz): return 2595 * log(1 + f64(hertz) / 700) / log(f64(10))
      def hertz(mels): return 700 * (libm("pow", f64(10), mels / 2595) - 1)
      step = (mel(upper_edge_hertz) - mel(lower_edge_hertz)) / (num_mel_bins + 2)
      Corners[m in num_mel_bins + 2] = floor((dft_length + 1) * hertz(m * step + mel(lower_edge_hertz)) / sample_rate)
      def triangle(x, low, peak, high):
        return 1 if x == peak else max((x - low) / (peak - low) if x < peak else (high - x) / (high - peak), 0)
      Y[i in dft_length // 2 + 1, m in num_mel_bins] = triangle(f64(i), Corners[m], Corners[m + 1], Corners[m + 2])
      return onnx.element_type(output_datatype)(Y)
    examples:
      - MelWeightMatrix(1, 8, 8000, 0.0, 4000.0) -> f32[[1], [0.5], [0], [0], [0]]
