"""IOBinding: inputs and outputs that are named once, for many runs."""

import copy
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from fusec._library import Array, Error
from fusec.onnxruntime._environment import no_effect
from fusec.onnxruntime._settings import RunOptions
from fusec.onnxruntime._values import OrtValue, array_at, require_cpu

if TYPE_CHECKING:
    from fusec.onnxruntime._session import InferenceSession


class IOBinding:
    """Inputs are read in place at each run. An output is copied into the memory bound to it."""

    def __init__(self, session: "InferenceSession") -> None:
        self._input_names = session._ports.keys()
        self._inputs: dict[str, Any] = {}
        self._places: dict[str, OrtValue | None] = {}  # None where each run allocates
        self._outputs: dict[str, OrtValue] = {}

    def bind_cpu_input(self, name: str, arr_on_cpu: Array | OrtValue) -> None:
        if name not in self._input_names:
            known = ", ".join(self._input_names)
            raise RuntimeError(f"there is no input '{name}'; the model takes {known}")
        self._inputs[name] = arr_on_cpu

    def bind_ortvalue_input(self, name: str, ortvalue: OrtValue) -> None:
        self.bind_cpu_input(name, ortvalue)

    def bind_input(
        self,
        name: str,
        device_type: str,
        device_id: int,
        element_type: Any,
        shape: Sequence[int],
        buffer_ptr: int,
    ) -> None:
        require_cpu(device_type)
        self.bind_cpu_input(name, array_at(buffer_ptr, element_type, shape))

    def bind_ortvalue_output(self, name: str, ortvalue: OrtValue) -> None:
        self._places[name] = self._outputs[name] = ortvalue

    def bind_output(
        self,
        name: str,
        device_type: str = "cpu",
        device_id: int = 0,
        element_type: Any = None,
        shape: Sequence[int] | None = None,
        buffer_ptr: int | None = None,
    ) -> None:
        require_cpu(device_type)
        if buffer_ptr is None:
            self._places[name], self._outputs[name] = None, OrtValue(None)
        elif element_type is None or shape is None:
            raise ValueError("an output's `buffer_ptr` needs its `element_type` and `shape`")
        else:
            self.bind_ortvalue_output(name, OrtValue(array_at(buffer_ptr, element_type, shape)))

    def get_outputs(self) -> list[OrtValue]:
        return list(self._outputs.values())

    def copy_outputs_to_cpu(self) -> list[Any]:
        return [copy.deepcopy(output._value) for output in self._outputs.values()]

    def clear_binding_inputs(self) -> None:
        self._inputs.clear()

    def clear_binding_outputs(self) -> None:
        self._places.clear()
        self._outputs.clear()

    get_outputs_as_ortvaluevector = get_outputs
    synchronize_inputs = synchronize_outputs = no_effect

    def _run(self, session: "InferenceSession", run_options: RunOptions | None) -> None:
        """Every failure is a RuntimeError here, as in ONNX Runtime, and writes no output."""
        if not self._places:
            raise RuntimeError("no output is bound")
        try:
            results = session.run(list(self._places), self._inputs, run_options)
        except Error as error:
            raise RuntimeError(str(error)) from error
        bound = list(zip(self._places.items(), results, strict=True))
        for (name, place), result in bound:
            if place is not None:
                _check_fit(name, OrtValue(result).numpy(), place.numpy())
        for (name, place), result in bound:
            if place is None:
                self._outputs[name] = OrtValue(result)
            else:
                place.update_inplace(result)


def _check_fit(name: str, result: Array, place: Array) -> None:
    if (result.dtype, result.shape) != (place.dtype, place.shape):
        raise RuntimeError(
            f"output '{name}' is {result.dtype}{list(result.shape)},"
            f" but is bound to {place.dtype}{list(place.shape)}"
        )
