"""Each family of Keras, torchvision and transformers against its framework, in each format."""

import pytest

import fusec
from bench.families.catalogue import EXPORTS
from bench.folders import TOLERANCE

pytestmark = pytest.mark.full


@pytest.mark.parametrize("name", EXPORTS)
def test_a_family_matches_its_framework(name):
    first, second = EXPORTS[name].data_sets()
    assert first.error_of(list(second.outputs.values())) > 100 * TOLERANCE, "it ignores its input"
    model = fusec.load(first.model)
    for data in (first, second):
        assert data.error_of([model(*data.inputs.values())]) <= TOLERANCE


def test_no_family_of_keras_is_left_out():
    import keras

    from bench.families.keras_applications import MEMBERS

    def modules_of(names):
        return {getattr(keras.applications, name).__module__.rstrip("169") for name in names}

    every = [name for name in dir(keras.applications) if name[0].isupper()]
    assert modules_of(every) == modules_of(member for member, _ in MEMBERS.values())
