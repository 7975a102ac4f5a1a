"""Every section, by the name that is its flag and its key in the results."""

from bench.sections import (
    cortex_m4,
    devices,
    families,
    formats,
    gain,
    language,
    models,
    narrow_vectors,
    ops,
    python_calls,
    scaling,
    sizes,
    sweep,
    tflite,
    zoo,
)

MODULES = [
    models,
    zoo,
    sizes,
    sweep,
    gain,
    families,
    language,
    python_calls,
    tflite,
    formats,
    ops,
    scaling,
    narrow_vectors,
    cortex_m4,
    devices,
]
SECTIONS = {module.SECTION.name: module.SECTION for module in MODULES}
