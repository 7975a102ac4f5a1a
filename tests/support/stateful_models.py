"""Small models with a state, and ONNX Runtime fed by hand to say what they give."""

import numpy as np
import onnx.parser
import onnxruntime
from onnx import numpy_helper

PAIRS = {"past.*": "present.*"}
VOCABULARY, HEADS, GROUPS, DEPTH = 50, 6, 2, 24


def parse(text, **shapes):
    """Each keyword is a weight of that shape."""
    model = onnx.parser.parse_model(
        f'<ir_version: 9, opset_import: ["": 18, "com.microsoft": 1]>\n{text}'
    )
    random = np.random.default_rng(0)
    for name, shape in shapes.items():
        weights = random.uniform(-1, 1, shape).astype(np.float32)
        model.graph.initializer.append(numpy_helper.from_array(weights, name))
    return model


def embeddings():
    return {
        "Q": (VOCABULARY, HEADS * DEPTH),
        "K": (VOCABULARY, GROUPS * DEPTH),
        "V": (VOCABULARY, GROUPS * DEPTH),
        "Out": (HEADS * DEPTH, VOCABULARY),
    }


def grouped_attention():
    """As GenAI's builder writes it, with the depth of the cache left open."""
    cache = f"float[batch, {GROUPS}, past, depth]"
    return parse(
        f"""
        step (int64[batch, length] input_ids, int64[batch, total] attention_mask,
              {cache} "past.key", {cache} "past.value")
            => (float[batch, length, {VOCABULARY}] logits,
                float[] "present.key", float[] "present.value")
        <int64[1] axes = {{1}}, int64 one = {{1}}> {{
            q = Gather(Q, input_ids)
            k = Gather(K, input_ids)
            v = Gather(V, input_ids)
            counts = ReduceSum(attention_mask, axes)
            last = Sub(counts, one)
            lengths = Cast<to = 6>(last)
            shape = Shape(attention_mask)
            columns = Gather(shape, one)
            all = Cast<to = 6>(columns)
            y, "present.key", "present.value" = com.microsoft.GroupQueryAttention
                <num_heads = {HEADS}, kv_num_heads = {GROUPS}>
                (q, k, v, "past.key", "past.value", lengths, all)
            logits = MatMul(y, Out)
        }}""",
        **embeddings(),
    )


def joined_attention():
    """As PyTorch exports it: a Concat, heads repeated by Expand, and the keys scaled. Its last
    lookup can fail, when the state has been written."""
    cache = f"float[1, {GROUPS}, past, {DEPTH}]"
    return parse(
        f"""
        step (int64[1, length] input_ids, int64[1] pick, {cache} "past.key", {cache} "past.value")
            => (float[] logits, float[] "present.key", float[] "present.value")
        <int64[4] by_head = {{1, 0, -1, {DEPTH}}}, int64[1] two = {{2}}, float root = {{0.45}},
         int64[5] repeats = {{1, 1, {HEADS // GROUPS}, 1, 1}},
         int64[4] all_heads = {{1, {HEADS}, -1, {DEPTH}}}, int64[3] merged = {{0, 0, -1}}> {{
            {"".join(split_heads(name) for name in "QKV")}
            {extend_and_repeat("key", "K")}
            {extend_and_repeat("value", "V")}
            turned = Transpose<perm = [0, 1, 3, 2]>(K_all)
            scaled = Mul(turned, root)
            scores = MatMul(Q_heads, scaled)
            weights = Softmax(scores)
            mixed = MatMul(weights, V_all)
            by_row = Transpose<perm = [0, 2, 1, 3]>(mixed)
            y = Reshape(by_row, merged)
            all = MatMul(y, Out)
            logits = Gather<axis = 1>(all, pick)
        }}""",
        **embeddings(),
    )


def split_heads(name):
    return f"""
        {name}_rows = Gather({name}, input_ids)
        {name}_split = Reshape({name}_rows, by_head)
        {name}_heads = Transpose<perm = [0, 2, 1, 3]>({name}_split)"""


def extend_and_repeat(kind, name):
    return f"""
        "present.{kind}" = Concat<axis = 2>("past.{kind}", {name}_heads)
        {name}_spaced = Unsqueeze("present.{kind}", two)
        {name}_repeated = Expand({name}_spaced, repeats)
        {name}_all = Reshape({name}_repeated, all_heads)"""


def recurrent():
    """A state of fixed size, whose batch has no name. Its lookup can fail."""
    return parse(
        """
        step (int64[batch] input_ids, float[?, 8] "past.h")
            => (float[] logits, float[] "present.h") {
            x = Gather(E, input_ids)
            both = Concat<axis = 1>(x, "past.h")
            sum = MatMul(both, W)
            "present.h" = Tanh(sum)
            logits = Neg("present.h")
        }""",
        E=(VOCABULARY, 4),
        W=(12, 8),
    )


def window():
    """It keeps the last five rows, so they move."""
    return parse(
        """
        step (int64[length] input_ids, float[2, past] "past.x")
            => (float[] logits, float[] "present.x")
        <int64[1] start = {-5}, int64[1] end = {1000000}, int64[1] axes = {1}> {
            x = Gather<axis = 1>(E, input_ids)
            logits = Concat<axis = 1>("past.x", x)
            "present.x" = Slice(logits, start, end, axes)
        }""",
        E=(2, VOCABULARY),
    )


class ByHand:
    """Passes each present back as the past."""

    def __init__(self, model, shape):
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        self.session = onnxruntime.InferenceSession(model.SerializeToString(), options)
        names = [port.name for port in model.graph.input if port.name.startswith("past.")]
        self.past = {name: np.zeros(shape, np.float32) for name in names}

    def __call__(self, feeds):
        names = [name.replace("past", "present") for name in self.past]
        logits, *present = self.session.run(["logits", *names], feeds | self.past)
        self.past = dict(zip(self.past, present, strict=True))
        return logits

    def truncate(self, length):
        self.past = {name: rows[:, :, :length].copy() for name, rows in self.past.items()}


def tokens(*shape):
    return np.random.default_rng(shape).integers(0, VOCABULARY, shape)


def masked(length, held):
    mask = np.ones((1, held + length), np.int64)
    return {"input_ids": (tokens(1, length) + held) % VOCABULARY, "attention_mask": mask}


def picked(length, held):
    return {"input_ids": (tokens(1, length) + held) % VOCABULARY, "pick": np.array([length - 1])}


EMPTY_CACHE = (1, GROUPS, 0, DEPTH)
DECODERS = {"grouped": (grouped_attention, masked), "joined": (joined_attention, picked)}
