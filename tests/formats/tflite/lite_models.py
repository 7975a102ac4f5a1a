"""Writes TensorFlow Lite files op by op, for what the converter does not make on request."""

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

TYPES = {"float32": 0, "int32": 2, "uint8": 3, "int64": 4, "bool": 6, "int16": 7, "int8": 9}


def table(kind, **fields):
    made = getattr(schema, kind + "T")()
    for name, value in fields.items():
        assert hasattr(made, name), name
        setattr(made, name, value)
    return made


class LiteModel:
    """Tensors go by their index. Each op's result is an output of the model."""

    def __init__(self, seed=0):
        self.generator = np.random.default_rng(seed)
        self.graph = table("SubGraph", tensors=[], inputs=[], outputs=[], operators=[])
        self.root = table(
            "Model", version=3, operatorCodes=[], subgraphs=[self.graph], buffers=[table("Buffer")]
        )

    def tensor(self, dtype, shape=(), scale=None, zero=0, **fields):
        index = len(self.graph.tensors)
        if scale is not None:
            scales = np.atleast_1d(scale).tolist()
            zeros = [zero] * len(scales)
            fields["quantization"] = table("QuantizationParameters", scale=scales, zeroPoint=zeros)
        fields = {"name": f"t{index}", "type": TYPES[np.dtype(dtype).name]} | fields
        self.graph.tensors.append(table("Tensor", shape=list(shape), **fields))
        return index

    def input(self, *arguments, **fields):
        self.graph.inputs.append(self.tensor(*arguments, **fields))
        return self.graph.inputs[-1]

    def constant(self, array, scale=None, zero=0, **fields):
        self.root.buffers.append(table("Buffer", data=np.frombuffer(array.tobytes(), np.uint8)))
        buffer = len(self.root.buffers) - 1
        return self.tensor(array.dtype, array.shape, scale, zero, buffer=buffer, **fields)

    def weights(self, dtype, shape, scale=None, zero=0):
        if np.dtype(dtype).kind == "f":
            return self.constant(self.generator.normal(0, 0.4, shape).astype(dtype))
        low, high = {"int8": (-127, 128), "uint8": (0, 256)}.get(np.dtype(dtype).name, (-900, 900))
        return self.constant(self.generator.integers(low, high, shape, dtype), scale, zero)

    def op(self, name, inputs, output, options=None, intermediates=(), **fields):
        number = getattr(schema.BuiltinOperator, name, schema.BuiltinOperator.CUSTOM)
        code = table("OperatorCode", builtinCode=number, deprecatedBuiltinCode=min(number, 127))
        code.customCode = name if number == schema.BuiltinOperator.CUSTOM else None
        outputs = [] if output is None else [output]
        operator = table("Operator", inputs=inputs, outputs=outputs)
        operator.opcodeIndex = len(self.root.operatorCodes)
        operator.intermediates = list(intermediates)
        if options:
            operator.builtinOptionsType = getattr(schema.BuiltinOptions, options + "Options")
            operator.builtinOptions = table(options + "Options", **fields)
        self.root.operatorCodes.append(code)
        self.graph.operators.append(operator)
        self.graph.outputs += outputs
        return output

    def save(self, path):
        builder = flatbuffers.Builder()
        builder.Finish(self.root.Pack(builder), b"TFL3")
        path.write_bytes(builder.Output())
        return path
