import pytest

from client.python.tests.programs import environment
from tests.support.manual import code_blocks, run_python


@pytest.mark.parametrize("client", ["randen.Client.in_process()", "randen.Client()"])
def test_the_examples_run(daemon, tmp_path, client):
    use_the_pytest_example = "test_sort(rng); print('the end')"
    blocks = [*code_blocks("docs/python.md", "python"), use_the_pytest_example]
    blocks[0] = blocks[0].replace("randen.Client.in_process()", client)
    output = run_python(blocks, tmp_path, environment(daemon))
    assert "randen-record1." in output and output.endswith("the end\n")
