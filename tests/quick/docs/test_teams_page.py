from tests.support.daemon import free_port
from tests.support.manual import check_console, code_blocks

PAGE = "docs/teams.md"


def test_an_operator_goes_from_one_team_to_two(tmp_path):
    (helpers,) = code_blocks(PAGE, "sh")
    (tmp_path / "helpers.sh").write_text(helpers.replace("7310", port := str(free_port())))
    # The trap stops the daemon if a command fails before the page's last one does.
    start = "$ source helpers.sh; trap 'kill $(jobs -p) 2>/dev/null || true' EXIT\n"
    steps = [block.replace("7310", port) for block in code_blocks(PAGE, "console")]
    check_console([start, *steps], tmp_path)
