"""Trains the example's digit classifier, and writes digits.onnx and samples.inc beside this file.

The data is scikit-learn's copy of "Optical Recognition of Handwritten Digits" by E. Alpaydin and
C. Kaynak (UCI Machine Learning Repository, 1998, CC BY 4.0): 8x8 images with values from 0 to 16.
"""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import numpy_helper, parser
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier

HERE = Path(__file__).parent
FULL_INK = 16

NETWORK = """
<ir_version: 8, opset_import: ["" : 17]>
digits (float[1, 8, 8] image) => (float[1, 10] logits) {
    [flatten] pixels = Flatten(image)
    [scale] scaled = Div(pixels, full_ink)
    [hidden_layer] hidden = Gemm(scaled, weights0, bias0)
    [activation] active = Relu(hidden)
    [output_layer] logits = Gemm(active, weights1, bias1)
}
"""


def write_model(classifier: MLPClassifier) -> None:
    constants = {"full_ink": FULL_INK}
    for layer in range(2):
        constants[f"weights{layer}"] = classifier.coefs_[layer]
        constants[f"bias{layer}"] = classifier.intercepts_[layer]
    model = parser.parse_model(NETWORK)
    for name, value in constants.items():
        model.graph.initializer.append(numpy_helper.from_array(np.array(value, np.float32), name))
    onnx.checker.check_model(model, full_check=True)
    onnx.save(model, HERE / "digits.onnx")


def write_samples(images: NDArray[Any], labels: NDArray[Any]) -> None:
    lines = [
        "// One image of each digit that training did not see. Written by train.py, from data",
        "// by E. Alpaydin and C. Kaynak (UCI Machine Learning Repository, 1998, CC BY 4.0).",
    ]
    for digit in range(10):
        pixels = images[labels == digit][0].astype(int)
        lines.append("{" + ",".join(map(str, pixels)) + "},")
    (HERE / "samples.inc").write_text("\n".join(lines) + "\n")


def main() -> None:
    images, labels = load_digits(return_X_y=True)
    seen, unseen, seen_labels, unseen_labels = train_test_split(images, labels, random_state=0)
    classifier = MLPClassifier(hidden_layer_sizes=(48,), max_iter=1000, random_state=0)
    classifier.fit(seen / FULL_INK, seen_labels)
    print(f"accuracy on unseen images: {classifier.score(unseen / FULL_INK, unseen_labels):.1%}")
    write_model(classifier)
    write_samples(unseen, unseen_labels)


if __name__ == "__main__":
    main()
