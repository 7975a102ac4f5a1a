"""Published applications give the same result with fusec in place of ONNX Runtime."""

import json
import subprocess
import sys
from functools import cache

import applications
import pytest


@cache
def result_of(application, way):
    command = [sys.executable, applications.__file__, application, way]
    return json.loads(subprocess.check_output(command, text=True).splitlines()[-1])


@pytest.mark.full
@pytest.mark.parametrize("way", ["replace", "modules"])
@pytest.mark.parametrize("application", applications.APPLICATIONS)
def test_an_application(application, way):
    assert result_of(application, way) == result_of(application, "onnxruntime")
