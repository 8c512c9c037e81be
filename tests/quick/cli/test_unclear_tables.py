"""No header or total is taken for an entry, and no quote or mark changes one."""

import pytest

from tests.quick.cli.support import fails, numbered, text


def entries(table, *options):
    return text("list", "--column=name", *options, input=table.encode()).splitlines()


def refusal(table, *options):
    return fails(1, "sample", "-n1", "--column=name", *options, input=table.encode())


@pytest.mark.parametrize(
    "table",
    [
        "address,channel\nann@x.org,name\nbo@x.org,sms\n",
        "address,channel\n\nann@x.org,name\nbo@x.org,sms\n",
        "address,channel,\nann@x.org,name,late\nbo@x.org,sms,\n",
        ",channel\n0,name\n1,sms\n",
        "address\tchannel\nann@x.org\tsms,name\nbo@x.org\tsms,mail\n",
        "Report\naddress;channel\nann@x.org;name\nbo@x.org;sms\n",
        "channel\nname\nsms\n",
    ],
)
def test_a_cell_of_the_data_is_no_header(table):
    assert 'no column "name"' in refusal(table)


@pytest.mark.parametrize(
    "table, header_line",
    [
        ("Name,Spring raffle\nDate,2026-04-01\n\nName,Email\nAnn,a@x.org\n", 4),
        ("Name,Spring raffle\nDate,2026-04-01\nName,Email\nAnn,a@x.org\n", 3),
        ("Name,Spring raffle\n,\nEmail,Name\na@x.org,Ann\n", 3),
        ("Sorted by,Name,\nName,Email,Town\nAnn,a@x.org,Aue\n", 2),
        ("Name\nName;Email\nAnn;a@x.org\n", 2),
        ("Event,Spring raffle\n\nName,Email\nAnn,a@x.org\n", 3),
        ("Entrants\n\nName\nAnn\n", 3),
    ],
)
def test_a_cell_of_a_preamble_is_no_header(table, header_line):
    assert "--header-line" in refusal(table)
    assert entries(table, "--header-line", header_line) == ["Ann"]


@pytest.mark.parametrize("second", ["NAME,town", "town,name"])
def test_the_other_header_of_a_joined_file_never_wins(second):
    table = "name,town\n" + "Ann,Aue\n" * 50_000 + f"{second}\nBo,Bonn\n"
    assert "line 50002: " in refusal(table)


def test_the_title_of_a_joined_file_never_wins():
    assert "line 5: " in refusal("Entrants,\nname,town\nAnn,Aue\n" * 2)


@pytest.mark.parametrize(
    "table",
    [
        "name,shown\nAnn,name\nBo,none\n",
        "Entrants,,\n,,\nname,town,age\nAnn,Aue,\nBo,Bonn,\n",
        "Exported,2026-04-01,\n,,\nname,town,age\nAnn,Aue,\nBo,Bonn,\n",
        "Entrants, May\nname;town\nAnn;Aue\nBo;Bonn\n",
        "# April 1, 2026\nname,town,age\nAnn,Aue,\nBo,Bonn,\n",
        'name,address,age\nAnn,"1 Main St\nAlton, IL",\nBo,,\n',
        'name,note\nAnn,"Hello,\nthanks, and bye\nAnn"\nBo,\n',
        'name\tnote\nAnn\t"two\nlines"\nBo\t27" screen\n',
        "name,tickets\nAnn,1\nBo,1\n,2\n",
        "what,name,tickets\na,Ann,1\nb,Bo,1\nTotal,,2\n",
    ],
)
def test_what_is_clear_needs_no_option(table):
    assert entries(table) == ["Ann", "Bo"]


@pytest.mark.parametrize("separator", "\t,;")
@pytest.mark.parametrize(
    "rows",
    [
        'name|note/Ann|"big fan/Bo|none/Cy|screen 27"',
        'name|town/Ann|Aue/Bo|"/Cy|"',
        'town|name/Aue|Ann/"|Bo/"|Cy',
        'name|a|b/Ann|"big fan|x/Bo|y|z/Cy|y|27"',
        'a|b|name|c/x|y|Ann|z/"|"|Bo|z/x|y|Cy|z',
        'name|"size/Ann|27"/Bo|1/Cy|5',
    ],
)
def test_a_quote_swallows_no_entrant(rows, separator):
    table = rows.replace("|", separator).replace("/", "\n")
    assert "--quotes text" in refusal(table)
    assert entries(table, "--quotes=text") == ["Ann", "Bo", "Cy"]


def test_a_quote_swallows_no_short_row():
    assert "--quotes text" in refusal('name,note\nAnn,"big fan\nBo\nCy,screen 27"\n')


def test_quotes_that_are_said_to_wrap_a_cell():
    assert entries('name,address\nAnn,"1 Main St\nAlton, IL"\n', "--quotes=csv") == ["Ann"]


@pytest.mark.parametrize(
    "rows",
    [
        *(f"Ann,1/Bo,2/{word},3" for word in ["Summe", "TOTAL:", "Итого", "合計", "Yhteensä"]),
        "Ann,1/Bo,2/Total,3/Exported,2026-04-01",
        "Ann,1/Bo,2/Total,3//Page,1",
        "Ann,1/Bo,2/Total,2 entrants",
        "Ann,1/Bo,5/Total,2/Exported,today",
        "Ann,1/Bo,2/Total north,3/Cy,7",
        "Total,3/Ann,1/Bo,2",
        "Ann,1/Bo,2/Cy,4/Kaikki arvat,7/Viety,eilen",
        'Ann,"1.000,5"/Bo,"0,25"/Cy,4 €/Alles,"1.004,75"',
        'Ann,"$1,000.10"/Bo,0.2/Cy,-4/Everybody,996.30',
    ],
)
def test_a_total_never_wins(rows):
    table = "name,tickets\n" + rows.replace("/", "\n")
    assert "--no-total" in refusal(table)
    assert len(entries(table, "--no-total")) == len(table.split("\n")) - table.count("\n\n") - 1


@pytest.mark.parametrize(
    "rows",
    ["Ann,1/Bo,2/Cy,3", "Shell,5/Total,7/BP,2", "Ann,5/Total Recall,2", "a,1/b,1/c,1/d,3/e,1"],
)
def test_other_rows_are_no_totals(rows):
    assert len(entries("name,tickets\n" + rows.replace("/", "\n"))) == rows.count("/") + 1


def test_the_total_of_a_long_table_or_list():
    assert "line 50002: " in refusal("name,n\n" + "Ann,2\n" * 50_000 + "Everybody,100000\n")
    for last in "Total", "Summe,3", "Total: 50000", "Gesamt 3 ":
        lines = numbered(50_000) + last.encode()
        assert "line 50001: it looks like a total" in fails(1, "sample", "-n1", input=lines)
        assert text("list", "--no-total", input=lines).endswith(last.strip() + "\n")
    assert text("list", input=b"total\nsum41\n") == "total\nsum41\n"


@pytest.mark.parametrize("table", ["town\tmean\nAue\t12.000\nBonn\t350\n", "mean\n350\n12.000\n"])
def test_a_point_that_may_stand_between_thousands(table):
    normal = ["numbers", "normal", "--stddev=0", "--each=mean"]
    assert "between thousands" in fails(1, *normal, input=table.encode())
    for mark, value in (".", "12"), (",", "12000"):
        assert value in text(*normal, "--decimal-mark", mark, input=table.encode()).split()
    borne_out = table.replace("350", "0.5").encode()
    assert sorted(text(*normal, input=borne_out).split()) == ["0.5", "12"]


def test_such_a_point_among_weights():
    sample = ["--seed=s", "sample", "-rn99", "--column=name", "--weights-column=w"]
    assert "line 2: " in fails(1, *sample, input=b"name\tw\nAnn\t12.000\nBo\t350\n")
    # Either reading gives the same shares.
    all_alike = text(*sample, input=b"name\tw\nAnn\t1.250\nBo\t2.500\nCy\t-2.8E-17\n")
    assert all_alike == text(*sample, input=b"name\tw\nAnn\t1\nBo\t2\nCy\t0\n")


@pytest.mark.parametrize(
    "options",
    ["--header-line=2", "-cx --header-line=0", "-c1 --no-header --header-line=1", "--quotes=no"],
)
def test_an_option_that_makes_no_sense(options):
    assert options.split()[-1].split("=")[0] in fails(2, "list", *options.split())
