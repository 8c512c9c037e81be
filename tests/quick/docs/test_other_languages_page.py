from tests.support.daemon import KEY, Daemon
from tests.support.manual import check_console, code_blocks


def test_the_curl_lines_print_what_the_page_says(tmp_path):
    with Daemon(keys={"current": KEY}, connect=True) as daemon:
        blocks = code_blocks("docs/other-languages.md", "console")
        blocks = [block.replace("127.0.0.1:7312", daemon.connect_address) for block in blocks]
        check_console(blocks, tmp_path, {"no_proxy": "127.0.0.1"})
