import re

from randen.v1 import random_pb2

from tests.support.manual import check_console, code_blocks

PAGE = "docs/reference/api.md"


def test_the_examples_print_what_the_page_says(daemon, tmp_path):
    check_console(code_blocks(PAGE, "console"), tmp_path, {"RANDEN_SERVER": daemon.address})


def test_every_rpc_has_an_example():
    shown = re.findall(r"^\$ rpc (\w+)", "".join(code_blocks(PAGE, "console")), re.MULTILINE)
    assert set(shown) == set(
        random_pb2.DESCRIPTOR.services_by_name["RandomService"].methods_by_name
    )
