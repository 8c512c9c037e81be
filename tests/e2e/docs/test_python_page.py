from tests.harness.manual import code_blocks, run_python


def test_the_examples_run(daemon, tmp_path):
    use_the_pytest_example = "test_sort(session); print('the end')"
    blocks = [*code_blocks("docs/python.md", "python"), use_the_pytest_example]
    output = run_python(blocks, tmp_path, {"RANDEN_SERVER": daemon.address})
    assert "stddev is -1" in output and output.endswith("the end\n")
