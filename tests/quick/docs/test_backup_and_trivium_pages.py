from tests.support.manual import check_console, code_blocks, run_shell


def test_trivium_page_shows_what_the_cli_prints(tmp_path):
    check_console(code_blocks("docs/reference/trivium.md", "console"), tmp_path)


def test_backup_commands_restore_the_key(tmp_path):
    make_a_key = code_blocks("docs/operations.md", "sh", "Starting")[0].splitlines()[0]
    run_shell([make_a_key, *code_blocks("docs/operations.md", "sh", "Keys")], tmp_path)
    assert len((tmp_path / "shares").read_text().splitlines()) == 5
    assert (tmp_path / "restored").read_text() == (tmp_path / "keys/current").read_text()


def test_example_shares_give_the_example_key(tmp_path):
    (tmp_path / "shares").write_text(code_blocks("docs/reference/key-backup.md", "text")[0])
    assert run_shell(["randen key combine < shares"], tmp_path) == bytes(range(32)).hex() + "\n"
