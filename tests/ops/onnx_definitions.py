"""Names each way in which schemas/ falls short of the installed onnx's definitions.

Run as a script, it prints the gaps that known_gaps.yaml does not explain.
"""

import ast
import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np
import yaml
from onnx import defs, helper

from docs.generate_ops import read_dialects

Option = defs.OpSchema.FormalParameterOption


def types_by_onnx_name():
    names = {"float": "f32", "double": "f64", "float16": "f16", "bfloat16": "bf16", "bool": "bool"}
    names |= {"complex64": "c64", "complex128": "c128", "string": "string"}
    for bits in (2, 4, 8, 16, 32, 64):
        names |= {f"int{bits}": f"i{bits}", f"uint{bits}": f"u{bits}"}
    for parts in ["8e4m3fn", "8e4m3fnuz", "8e5m2", "8e5m2fnuz", "8e8m0", "6e2m3", "6e3m2", "4e2m1"]:
        names[f"float{parts}"] = f"f{parts}"
    return names


TYPES = types_by_onnx_name()
FLOATS = {"f16", "bf16", "f32", "f64"}
SIGNED, UNSIGNED = ({f"{sign}{bits}" for bits in (8, 16, 32, 64)} for sign in "iu")
INTEGERS = SIGNED | UNSIGNED
ANY = set(TYPES.values())
GROUPS = {
    "float": FLOATS,
    "signed": SIGNED,
    "unsigned": UNSIGNED,
    "integer": INTEGERS,
    "number": FLOATS | INTEGERS,
    "complex": {"c64", "c128"},
    "narrow": ANY - FLOATS - INTEGERS - {"bool", "c64", "c128", "string"},
    "any": ANY,
}
# The kinds of parameter that take each kind of attribute. Numbers and strings also make a tensor.
ATTRIBUTE_KINDS = {
    "INT": {"int", "bool", "ints", "float", "tensor"},
    "INTS": {"ints", "tensor"},
    "FLOAT": {"float", "tensor"},
    "FLOATS": {"floats", "tensor"},
    "STRING": {"str", "tensor"},
    "STRINGS": {"strs", "tensor"},
    "TENSOR": {"tensor"},
    "SPARSE_TENSOR": {"tensor"},
    "GRAPH": {"graph"},
}
PLAIN_KINDS = {"int", "ints", "float", "floats", "bool", "str", "strs", "seq", "graph", "any"}


@dataclass(frozen=True)
class Slot:
    """A parameter or a result of a signature."""

    kind: str
    mark: str
    name: str
    default: str

    @property
    def is_optional(self):
        return bool(self.mark or self.default)


def slots(text):
    pattern = r'(\w+)(\?|\.\.\.)?(?: +(\w+))?(?: *= *(\[[^]]*\]|"[^"]*"|[^,]+))?'
    return [Slot(*parts) for parts in re.findall(pattern, text)]


def parse_signature(text):
    parameters, results = " ".join(text.split()).split("->")
    inputs, _, attributes = parameters.strip()[1:-1].partition(";")
    return slots(inputs), slots(attributes), slots(results)


def element_types(entry, kind):
    if kind in ("int", "ints"):
        return INTEGERS
    if kind in ANY:
        return {kind}
    listed = entry.get("types", {}).get(kind, ["integer" if kind == "Index" else "any"])
    return set().union(*(GROUPS.get(name, {name}) for name in listed))


def type_gaps(entry, formal, slot):
    for name in sorted(formal.types):
        container, element = re.fullmatch(r"(?:optional\()?(.*?)\(?(\w+)\)*", name).groups()
        if "map" in container:
            continue  # fusec has none
        if "seq" in container:
            if slot.kind not in ("seq", "any"):
                yield "lacks sequences"
        elif TYPES.get(element) not in element_types(entry, slot.kind):
            yield f"lacks {element}"


def port_gaps(entry, role, formals, ours):
    for index, formal in enumerate(formals):
        rest = [slot for slot in ours[: index + 1] if slot.mark == "..."]
        slot = next(iter(rest or ours[index:]), None)
        place = f"{role} {formal.name}"
        if slot is None:
            yield f"{place} is missing"
            continue
        if formal.option == Option.Variadic and not any(s.mark == "..." for s in ours):
            yield f"{place} must be variadic"
        if role == "input" and formal.option == Option.Optional and not slot.is_optional:
            yield f"{place} must be optional"
        yield from (f"{place} {gap}" for gap in type_gaps(entry, formal, slot))


def has_default(slot, attribute):
    expected = helper.get_attribute_value(attribute.default_value)
    if not slot.default:
        return False
    actual = ast.literal_eval({"true": "1", "false": "0"}.get(slot.default, slot.default))
    if "STRING" in attribute.type.name:
        return np.array_equal(np.char.encode(actual), expected)
    return np.array_equal(np.float32(actual), np.float32(expected))


def attribute_gaps(attribute, slot):
    if slot is None:
        yield "is missing"
        return
    kind = slot.kind if slot.kind in PLAIN_KINDS else "tensor"
    if kind != "any" and kind not in ATTRIBUTE_KINDS.get(attribute.type.name, ()):
        yield f"must take {attribute.type.name}"
    if not attribute.required and not slot.is_optional:
        yield "must be optional"
    elif attribute.default_value.type and not has_default(slot, attribute):
        yield f"must default to {helper.get_attribute_value(attribute.default_value)}"


def entry_gaps(definition, entry):
    inputs, attributes, results = parse_signature(entry["sig"])
    yield from port_gaps(entry, "input", definition.inputs, inputs)
    yield from port_gaps(entry, "output", definition.outputs, results)
    by_name = {slot.name: slot for slot in inputs + attributes}
    for name, attribute in definition.attributes.items():
        yield from (f"attribute {name} {g}" for g in attribute_gaps(attribute, by_name.get(name)))
    for slot in inputs[len(definition.inputs) :] + attributes:
        if not slot.is_optional and slot.name not in definition.attributes:
            yield f"needs {slot.name}, which ONNX does not have"


def definition_gaps(definition, entries):
    version = definition.since_version
    serving = [e for e in entries if int(e.get("since", 1)) <= version <= int(e.get("until", 999))]
    if not serving:
        return [] if definition.deprecated else ["is missing"]
    entry = serving[-1]
    if "unsupported" in entry or definition.deprecated:
        return []
    if version > int(entry["opset"] or version):
        return ["is newer than its file's opset", *entry_gaps(definition, entry)]
    return entry_gaps(definition, entry)


def find_gaps(dialects):
    """Return lines such as "HammingWindow-29 attribute alpha is missing"."""
    gaps = set()
    for definition in defs.get_all_schemas_with_history():
        dialect = "onnx" if definition.domain in ("", "ai.onnx.ml") else definition.domain
        entries = dialects.get(dialect, {}).get(definition.name, [])
        name = f"{definition.name}-{definition.since_version}"
        gaps |= {f"{name} {gap}" for gap in definition_gaps(definition, entries)}
    return sorted(gaps)


def known_gaps():
    groups = yaml.safe_load(Path(__file__).with_name("known_gaps.yaml").read_text())
    return [pattern for group in groups for pattern in group["gaps"]]


def unexplained(gaps):
    patterns = known_gaps()
    return [gap for gap in gaps if not any(fnmatchcase(gap, pattern) for pattern in patterns)]


if __name__ == "__main__":
    print(*unexplained(find_gaps(read_dialects())), sep="\n")
