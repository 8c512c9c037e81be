import pytest

from tests.vectors.generate import DIRECTORY, FILES, render


@pytest.mark.parametrize("name", FILES)
def test_checked_in_vectors_are_what_the_model_makes(name):
    checked_in = (DIRECTORY / name).read_text(encoding="utf-8").splitlines()
    assert checked_in == render(FILES[name]()).splitlines(), "stale: run ./dev vectors"
