"""Generated C as a WASI program in Node.js, which runs the model as often as it is told to."""

import subprocess
from pathlib import Path

import numpy as np

from bench.contenders import Contender
from bench.folders import Array, ModelFolder
from bench.generated import StepError, build_c, generate_c

# With no quick first compilation, the first call is as fast as those of a page that has warmed up.
NODE = ["node", "--no-warnings", "--no-liftoff", "--experimental-wasi-unstable-preview1"]
START_WASI = [*NODE, str(Path(__file__).with_name("start_wasi.mjs"))]

# It takes the inputs, and then counts of calls. It answers each with a status and the outputs.
SERVER = """#include "model.h"
#include <stdio.h>

static _Alignas(64) char workspace[MODEL_WORKSPACE_BYTES + 1], {arrays};

int main(void) {{
    {reads}
    for (int count; fread(&count, sizeof count, 1, stdin);) {{
        int status = 0;
        while (count--)
            status = model_run(workspace, {arguments});
        putchar(status);
        {writes}
        fflush(stdout);
    }}
}}
"""


class NodeJs(Contender):
    """For a model of fixed shapes, built by Clang with -O2."""

    name = "Node.js"

    def __init__(self, folder: ModelFolder, fusec: Path, target: str, scratch: Path) -> None:
        super().__init__(folder)
        generate_c(fusec, folder, scratch, "--target", target)
        sizes = {f"t{k}": array.nbytes for k, array in enumerate(self.inputs + self.outputs)}
        inputs, outputs = list(sizes)[: len(self.inputs)], list(sizes)[len(self.inputs) :]
        server = SERVER.format(
            arrays=", ".join(f"{name}[{size}]" for name, size in sizes.items()),
            reads="".join(f"fread({name}, 1, sizeof {name}, stdin);" for name in inputs),
            arguments=", ".join(f"(void *){name}" for name in sizes),
            writes="".join(f"fwrite({name}, 1, sizeof {name}, stdout);" for name in outputs),
        )
        (scratch / "server.c").write_text(server)
        build_c("clang", scratch / "model.wasm", "--target=wasm32-wasi")
        self.process = subprocess.Popen(
            [*START_WASI, scratch / "model.wasm"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.send(b"".join(array.tobytes() for array in self.inputs))

    def send(self, message: bytes) -> None:
        assert self.process.stdin
        self.process.stdin.write(message)
        self.process.stdin.flush()

    def repeat(self, count: int) -> None:
        assert self.process.stdout
        self.send(count.to_bytes(4, "little"))
        if self.process.stdout.read(1) != b"\0":
            raise StepError("the model failed in Node.js")
        for array in self.outputs:
            array.flat[:] = np.frombuffer(self.process.stdout.read(array.nbytes), array.dtype)

    def run(self) -> list[Array]:
        self.repeat(1)
        return self.outputs

    def close(self) -> None:
        self.process.communicate()
