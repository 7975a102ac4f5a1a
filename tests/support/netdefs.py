"""Writes Caffe2 NetDefs with protobuf, laid out as Caffe2's exporter did."""

import numpy as np
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from onnx import helper, numpy_helper

# Each field is "type name", with * if it repeats, and numbered by its place.
MESSAGES = {
    "Argument": "string name, float f, int64 i, bytes s, float* floats, int64* ints, "
    "bytes* strings",
    "DeviceOption": "int32 device_type",
    "OperatorDef": "string* input, string* output, string name, string type, Argument* arg, "
    "DeviceOption device_option, string engine",
    "NetDef": "string name, OperatorDef* op, string type, int32 num_workers, "
    "DeviceOption device_option, Argument* arg, string* external_input, string* external_output",
}
FILLS = {
    "float32": "GivenTensorFill",
    "float64": "GivenTensorDoubleFill",
    "int16": "GivenTensorInt16Fill",
    "int32": "GivenTensorIntFill",
    "int64": "GivenTensorInt64Fill",
    "bool": "GivenTensorBoolFill",
    "uint8": "GivenTensorByteStringToUInt8Fill",
}


def message_classes():
    field = descriptor_pb2.FieldDescriptorProto
    file = descriptor_pb2.FileDescriptorProto(name="caffe2.proto", package="caffe2")
    for name, fields in MESSAGES.items():
        message = file.message_type.add(name=name)
        for number, text in enumerate(fields.split(", "), 1):
            kind, field_name = text.replace("*", "").split()
            label = field.LABEL_REPEATED if "*" in text else field.LABEL_OPTIONAL
            added = message.field.add(name=field_name, number=number, label=label)
            if kind in MESSAGES:
                added.type, added.type_name = field.TYPE_MESSAGE, f".caffe2.{kind}"
            else:
                added.type = field.Type.Value(f"TYPE_{kind.upper()}")
    classes = message_factory.GetMessages([file], descriptor_pool.DescriptorPool())
    return classes["caffe2.OperatorDef"], classes["caffe2.NetDef"]


OperatorDef, NetDef = message_classes()


def operator(kind, inputs, outputs, **arguments):
    """`inputs` and `outputs` are names with spaces between them."""
    result = OperatorDef(type=kind, input=inputs.split(), output=outputs.split(), name="")
    result.device_option.device_type = 0
    for name, value in arguments.items():
        value = value.encode() if isinstance(value, str) else value
        if isinstance(value, list):
            fields = {float: "floats", bytes: "strings"}
            field = fields.get(type(value[0]), "ints") if value else "ints"
        else:
            field = {float: "f", bytes: "s"}.get(type(value), "i")
        result.arg.add(name=name, **{field: value})
    return result


def fill(name, array):
    values = array.ravel().astype(int if array.dtype == bool else array.dtype).tolist()
    values = [array.tobytes()] if array.dtype == np.uint8 else values
    return operator(FILLS[array.dtype.name], "", name, shape=list(array.shape), values=values)


def save_nets(folder, operators, inputs=(), outputs=(), weights=None):
    """Write both nets, and return the arguments that name them."""
    weights = weights or {}
    listed = [*inputs, *(name for name in weights if name not in inputs)] if inputs else []
    predict = NetDef(name="net", op=operators, external_input=listed, external_output=outputs)
    init = NetDef(name="net_init", op=[fill(name, value) for name, value in weights.items()])
    (folder / "predict_net.pb").write_bytes(predict.SerializeToString())
    (folder / "init_net.pb").write_bytes(init.SerializeToString())
    return ["predict_net.pb", "--init", "init_net.pb"]


def weights_of(model):
    return {tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer}


def operators_of(model):
    """The Caffe2 operators for the nodes of the benchmark's kws or dlrm.

    Normalisations and activations work in place. A lookup in a table and the sum that follows it
    become a SparseLengthsSum, which for the input indicesN also reads lengthsN.
    """
    weights, names, operators = weights_of(model), {}, []
    for node in model.graph.node:
        given = {a.name: helper.get_attribute_value(a) for a in node.attribute}
        inputs, output = [names.get(name, name) for name in node.input], node.output[0]
        if node.op_type in ("Relu", "BatchNormalization", "ReduceSum"):
            names[output] = output = inputs[0]
        if node.op_type != "ReduceSum":
            operators.append(translate(node.op_type, inputs, output, given, weights))
    return operators


def translate(kind, inputs, y, given, weights):
    x = " ".join(inputs)
    match kind:
        case "Conv":
            (kernel_h, kernel_w), (top, left, bottom, right) = given["kernel_shape"], given["pads"]
            pads = {"pad_t": top, "pad_l": left, "pad_b": bottom, "pad_r": right}
            window = {"kernel_h": kernel_h, "kernel_w": kernel_w, "stride": given["strides"][0]}
            tuning = {"exhaustive_search": 0, "ws_nbytes_limit": 1 << 26}
            return operator(
                "Conv", x, y, **window, **pads, **tuning, group=given["group"], order="NCHW"
            )
        case "BatchNormalization":
            return operator("SpatialBN", x, y, is_test=1, order="NCHW", momentum=0.9, **given)
        case "GlobalAveragePool":
            return operator("AveragePool", x, y, global_pooling=1, order="NCHW")
        case "Gemm":
            return operator("FC", x, y, use_cudnn=1, order="NCHW")
        case "Gather" if inputs[0] in weights:
            return operator("SparseLengthsSum", f"{x} {inputs[1].replace('indices', 'lengths')}", y)
        case "Gather":
            return operator("BatchGather", x, y)
        case "MatMul":
            return operator("BatchMatMul", x, y)
        case "Concat":
            return operator("Concat", x, f"{y} _{y}_dims", **given)
        case "Reshape":
            return operator(
                "Reshape", inputs[0], f"{y} _{y}_old", shape=weights[inputs[1]].tolist()
            )
        case "Transpose":
            return operator("Transpose", x, y, axes=given["perm"])
        case _:
            return operator(kind, x, y)
