"""InferenceSession: a fusec.Model behind ONNX Runtime's methods."""

import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any, cast

import numpy as np

from fusec._library import ArgumentError, Error, ModelError
from fusec._load import Source, load
from fusec._model import Model
from fusec._options import TABLE, Options
from fusec.onnxruntime import _environment, _errors
from fusec.onnxruntime._binding import IOBinding
from fusec.onnxruntime._descriptions import (
    ModelMetadata,
    NodeArg,
    defaulted_inputs,
    describe_model,
    describe_port,
)
from fusec.onnxruntime._environment import get_available_providers, no_effect, usable_cores
from fusec.onnxruntime._feeds import as_input, as_maps
from fusec.onnxruntime._settings import RunOptions, SessionOptions
from fusec.onnxruntime._values import OrtValue

_THEIR_KEYWORDS = {"disabled_optimizers", "enable_fallback", "read_config_from_model"}


def _options_of(settings: SessionOptions, keywords: dict[str, Any]) -> Options:
    for name in sorted(keywords.keys() - TABLE.keys() - _THEIR_KEYWORDS):
        warnings.warn(f"InferenceSession has no option '{name}'", stacklevel=3)
    threads = settings.intra_op_num_threads
    if not settings.use_per_session_threads:
        threads = _environment.global_threads
    options: Options = {
        "threads": threads if threads > 0 else usable_cores(),
        "seed": _environment.seed,
    }
    options |= {name: keywords[name] for name in keywords.keys() & TABLE.keys()}
    # ONNX Runtime's own SessionOptions serve too, but do not show what was added to them.
    if initializers := getattr(settings, "_initializers", None):
        options["bind"] = initializers | dict(keywords.get("bind") or {})
    return options


def _load(source: Source, options: Options) -> Model:
    try:
        return load(source, **options)
    except ArgumentError as error:
        raise _errors.also((_errors.InvalidArgument, TypeError), error) from None
    except Error as error:
        is_missing = isinstance(source, str | os.PathLike) and not Path(source).exists()
        kinds = (_errors.NoSuchFile,) if is_missing else _errors.UNREADABLE
        raise _errors.also(kinds, error) from None


def _with_overrides(model: Model, sizes: Mapping[str, int]) -> Model:
    """An override may name a dimension that this model lacks."""
    named = {size for port in model.inputs for size in port.shape or ()}
    if dims := {name: size for name, size in sizes.items() if name in named}:
        return model.with_options(dims={**dims, **model._origin.options.get("dims", {})})
    return model


@cache
def _background(process: int) -> ThreadPoolExecutor:
    """One for each process, since threads do not survive a fork."""
    return ThreadPoolExecutor(usable_cores(), "fusec")


class InferenceSession:
    """Stands in for onnxruntime.InferenceSession. It also takes the options of `fusec.load`."""

    def __init__(
        self,
        path_or_bytes: Source,
        sess_options: SessionOptions | None = None,
        providers: object = None,
        provider_options: object = None,
        **keywords: Any,
    ) -> None:
        settings = sess_options or SessionOptions()
        model = _load(path_or_bytes, _options_of(settings, keywords))
        model = _with_overrides(model, getattr(settings, "_dims", {}))
        try:
            model._handle.check_ops()
        except Error as error:
            raise _errors.also(_errors.UNSUPPORTED, error) from None
        self._adopt(model, settings)
        # Private in ONNX Runtime, but applications read it.
        is_path = isinstance(path_or_bytes, str | os.PathLike)
        self._model_path = os.fspath(cast(str, path_or_bytes)) if is_path else None

    def _adopt(self, model: Model, settings: SessionOptions) -> None:
        self.model = model
        self._sess_options = settings
        self._defaulted = {port.name: port for port in defaulted_inputs(model)}
        self._ports = {port.name: port for port in model.inputs} | self._defaulted
        self._maps = [port for port in model.outputs if port.labels is not None]
        self._takes_tensors = not any(port.is_sequence or port.labels for port in model.inputs)
        self._redeclared: dict[frozenset[tuple[str, int]], Model] = {frozenset(): model}

    def __getstate__(self) -> dict[str, Any]:
        return {"model": self.model}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._adopt(state["model"], SessionOptions())
        self._model_path = None

    def get_inputs(self) -> list[NodeArg]:
        return [describe_port(port, is_input=True) for port in self.model.inputs]

    def get_outputs(self) -> list[NodeArg]:
        return [describe_port(port, is_input=False) for port in self.model.outputs]

    def get_overridable_initializers(self) -> list[NodeArg]:
        return [describe_port(port, is_input=True) for port in self._defaulted.values()]

    def get_modelmeta(self) -> ModelMetadata:
        return describe_model(self.model)

    def get_session_options(self) -> SessionOptions:
        return self._sess_options

    def get_providers(self) -> list[str]:
        return get_available_providers()

    def get_provider_options(self) -> dict[str, dict[str, str]]:
        return {provider: {} for provider in self.get_providers()}

    def end_profiling(self) -> str:
        """No profile is written, so its path is empty."""
        return ""

    def get_profiling_start_time_ns(self) -> int:
        return 0

    set_providers = enable_fallback = disable_fallback = set_ep_dynamic_options = no_effect

    def run(
        self,
        output_names: Sequence[str] | None,
        input_feed: Mapping[str, Any],
        run_options: RunOptions | None = None,
    ) -> list[Any]:
        try:
            if getattr(run_options, "terminate", False):
                raise ModelError("the run's options say to terminate")
            results = self._run(input_feed)
            for port in self._maps:
                if not output_names or port.name in output_names:
                    results[port.name] = as_maps(port, results[port.name])
        except Error as error:
            raise _errors.as_run_error(error) from None
        try:
            return [results[name] for name in output_names or self.model._output_names]
        except KeyError as name:
            message = f"there is no output {name}; the model gives {', '.join(results)}"
            raise _errors.as_run_error(ArgumentError(message)) from None

    def _run(self, feed: Mapping[str, Any]) -> dict[str, Any]:
        if self._takes_tensors or not isinstance(feed, Mapping):
            try:
                return self.model.run(feed)  # most feeds need no more, and a call may be very short
            except ArgumentError:
                if not isinstance(feed, Mapping):
                    raise
        inputs = {
            name: as_input(self._ports[name], value) if name in self._ports else value
            for name, value in feed.items()
            if value is not None
        }
        for port in self.model.inputs:
            if port.is_sequence and not port.is_optional and port.name not in inputs:
                raise ArgumentError(f"input '{port.name}' is missing")
        return self._model_for(inputs).run(inputs)

    def _model_for(self, inputs: Mapping[str, Any]) -> Model:
        """A fed initializer, or a tensor in place of a scalar, needs the model declared anew."""
        ranks = {}
        for name in inputs.keys() & self._ports.keys():
            port = self._ports[name]
            if name in self._defaulted:
                ranks[name] = len(port.shape) if port.shape else np.ndim(inputs[name])
            elif port.shape == () and not port.is_sequence and np.ndim(inputs[name]):
                ranks[name] = np.ndim(inputs[name])
        key = frozenset(ranks.items())
        if key not in self._redeclared:
            shapes = {name: [-1] * rank for name, rank in ranks.items()}
            earlier = self.model._origin.options.get("shapes", {})
            self._redeclared[key] = self.model.with_options(shapes={**shapes, **earlier})
        return self._redeclared[key]

    def run_with_ort_values(
        self,
        output_names: Sequence[str] | None,
        input_dict_ort_values: Mapping[str, OrtValue],
        run_options: RunOptions | None = None,
    ) -> list[OrtValue]:
        return list(map(OrtValue, self.run(output_names, input_dict_ort_values, run_options)))

    def run_async(
        self,
        output_names: Sequence[str] | None,
        input_feed: Mapping[str, Any],
        callback: Callable[[list[Any], Any, str], object],
        user_data: object,
        run_options: RunOptions | None = None,
    ) -> None:
        """Another thread runs, and calls `callback(outputs, user_data, error or "")`."""

        def report(outcome: Future[list[Any]]) -> None:
            error = outcome.exception()
            callback([] if error else outcome.result(), user_data, str(error or ""))

        pool = _background(os.getpid())
        pool.submit(self.run, output_names, dict(input_feed), run_options).add_done_callback(report)

    def io_binding(self) -> IOBinding:
        return IOBinding(self)

    def run_with_iobinding(
        self, iobinding: IOBinding, run_options: RunOptions | None = None
    ) -> None:
        iobinding._run(self, run_options)
