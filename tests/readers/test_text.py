"""CSV as people and spreadsheets save it."""

import gzip
import re

import pytest

from steadyhand import InputError, read

CLEAN = """episode,time,state_0,state_1,action_0,note
0,0,1234.5,-0.25,0.5,ok
0,0.1,1.5,1e-3,1,café
1,0,2.5,3,0.75,b
1,0.1,2.75,4,-0.5,c
"""
SEMICOLONS = CLEAN.replace(",", ";")
SAME = {
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": SEMICOLONS,
    "spaces": CLEAN.replace(",", " "),
    "decimal commas": SEMICOLONS.replace(".", ","),
    "Windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "space after commas": CLEAN.replace(",", ", "),
    "quotes": re.sub(r"[^,\n]+", r'"\g<0>"', CLEAN),
    "typographic minus": CLEAN.replace(",-", ",−"),
    "capitals": CLEAN.upper(),
    "title": "Teleoperation, Tuesday\n\n" + CLEAN,
    "padded title": "Teleoperation,,,,,\n,,,,,\n" + CLEAN,
    "Excel's hint": "sep=;\n" + SEMICOLONS,
    "numpy.savetxt": "# " + CLEAN,
    "numpy.savetxt's spaces": "# Tuesday\n# " + CLEAN.replace(",", " "),
    "comment as wide as the table": "# a,b,c,d,e,f\n" + CLEAN,
    "comment": CLEAN.replace("ok\n", "ok\n# paused\n"),
    "blank rows": CLEAN.replace("ok\n", "ok\n\n  \n,,,,,\n") + ",,,,,\n\n",
    "empty last column": CLEAN.replace("\n", ",\n"),
    "line break in a cell": CLEAN.replace("ok", '"o,\nk"'),
    "units": CLEAN.replace("note\n", "note\n-,s,m,1/s,N,\n"),
    "groups above the names": ",,state,,action,\n" + CLEAN,
    "export details": "Rate,50,,,,\nOperator,A,,,,\n" + CLEAN,
    "a total": CLEAN + "Total,0.2,1241.25,6.751,1.75,\n",
    "subtotals": CLEAN.replace("café\n", "café\n0 Total,,1,1,1,\n") + "Grand Total,,1,1,1,\n",
    "ids with a hash": re.sub(r"\n(?=\d)", "\n#", CLEAN),
    "an episode called total": CLEAN.replace("\n1,", "\ntotal,"),
    "R's row names": re.sub(r"\n(?=\d)", lambda end: f'\n"{end.start()}",', CLEAN),
    "a separator after each row": re.sub(r"(ok|café|b|c)\n", r"\1,\n", CLEAN),
    "prose": re.sub(r"(ok|café|b|c)\n", "pick; put it down on the big red table | now\n", CLEAN),
    "many blank lines": CLEAN + "\n" * 50,
    "ids as floats": CLEAN.replace("\n1,0,", "\n1.0,0,"),
}
REFUSED = {
    "episode 1, row 0 .line 4., column state_1: the value is empty": CLEAN.replace(",3,", ",,"),
    "line 5., column state_1: '#DIV/0!' is not": CLEAN.replace(",3,", ",#DIV/0!,").replace(
        "ok\n", "ok\n\n"
    ),
    "column action_0: 'oops' is not": CLEAN.replace("-0.5", "oops"),
    "column state_0: '1,234.5' is not": CLEAN.replace("1234.5", '"1,234.5"'),
    "column state_0: '1,234' is not": SEMICOLONS.replace("1234.5", "1,234"),
    "column state_0: '1.234,5' is not": SEMICOLONS.replace(".", ",").replace("1234", "1.234"),
    "column state_0: '2.000,75'": SEMICOLONS.replace(".", ",").replace("2,75", "2.000,75"),
    "column state_1: 'inf' is not": CLEAN.replace(",3,", ",inf,"),
    "line 5 has 4 fields, but the header has 6": CLEAN[:-8],
    r"column time has 's' .line 3.": CLEAN.replace("0,0.1,", "0,s,"),
    "line 2 opens a quote": CLEAN.replace("ok", '"ok'),
    "line 3 opens a quote": CLEAN.replace("café", '"one').replace(",b", ',"two'),
    "line 4 opens a quote": CLEAN.replace("2.5", '"2.5'),
    "column action_0: '50%' is not": re.sub(r"[-.\d]+(,[a-cok])", r"50%\1", CLEAN),
    "'1,234' has a decimal or a thousands": 'state_x,action\n"1,234",1\n"2,500",2\n',
    "needs a header row": CLEAN.split("\n", 1)[1],
    "names the column state_0 twice": CLEAN.replace("state_1", "state_0"),
    "header but no rows": CLEAN.split("\n")[0],
    "empty": "\n \n",
}


def assert_is_the_sample(demos):
    assert demos.states.tolist() == [[1234.5, -0.25], [1.5, 0.001], [2.5, 3], [2.75, 4]]
    assert demos.actions.ravel().tolist() == [0.5, 1, 0.75, -0.5]
    assert demos.lengths.tolist() == [2, 2]


@pytest.mark.parametrize("form", SAME)
def test_the_same_result(form, tmp_path):
    (tmp_path / "logs.CSV").write_bytes(SAME[form].encode())
    assert_is_the_sample(read(tmp_path / "logs.CSV"))


@pytest.mark.parametrize("message", REFUSED)
def test_a_message_that_names_the_cause(message, tmp_path):
    (tmp_path / "logs.csv").write_bytes(REFUSED[message].encode())
    with pytest.raises(InputError, match=f"logs.csv: .*{message}"):
        read(tmp_path / "logs.csv")


def test_compression_and_encodings(tmp_path):
    (tmp_path / "logs.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    assert_is_the_sample(read(tmp_path / "logs.csv.gz"))
    (tmp_path / "logs.csv").write_bytes(CLEAN.encode("cp1252"))  # Only the note is affected.
    assert_is_the_sample(read(tmp_path / "logs.csv"))
    (tmp_path / "logs.csv").write_bytes(CLEAN.replace("0.75", "0.75°").encode("cp1252"))
    with pytest.raises(InputError, match=r"line 4\), column action_0"):
        read(tmp_path / "logs.csv")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("rows_before", [0, 40_000])  # The second passes what is sampled.
def test_ids_that_differ_in_an_accent(encoding, rows_before, tmp_path):
    text = "episode,state_x,action\n" + "a,1.5,2\n" * rows_before + "föhn,1,2\nfühn,3,4\n"
    (tmp_path / "logs.csv").write_bytes(text.encode(encoding))
    demos = read(tmp_path / "logs.csv")
    assert demos.lengths[-2:].tolist() == [1, 1]
    if encoding != "cp1252" or not rows_before:
        assert demos.episode_names[-2:] == ("föhn", "fühn")


@pytest.mark.parametrize("columns", [2, 900])
def test_prose_in_a_narrow_or_wide_table(columns, tmp_path):
    header = ",".join(f"state_{n}" for n in range(columns)) + ",action,task\n"
    (tmp_path / "a.csv").write_text(header + ("-0.5," * columns + "1,pick; put it | go\n") * 200)
    assert read(tmp_path / "a.csv").states.shape == (200, columns)


def test_decimal_commas_that_start_late(tmp_path):
    (tmp_path / "logs.csv").write_text("state_x;action\n" + "0;0\n" * 500 + "1,25;-0,5\n")
    demos = read(tmp_path / "logs.csv")
    assert (demos.states[-1], demos.actions[-1]) == (1.25, -0.5)


@pytest.mark.parametrize("cell", ["(0,13, 0,35)", "[0,13; 0,35]", "[0.13,0.35]", "[ 0.13  0.35]"])
def test_a_vector_in_a_cell(cell, tmp_path):
    (tmp_path / "logs.csv").write_text("state,action\n" + f'"{cell}",1\n' * 3)
    assert read(tmp_path / "logs.csv").states.tolist() == [[0.13, 0.35]] * 3


def test_a_stray_quote_far_from_either_end(tmp_path):
    rows = [f"{n}.5,0.{'1' * 90},\n" for n in range(60_000)]
    rows[50_000] = '1,2,"slipped\n'
    (tmp_path / "logs.csv").write_text("obs_0,action,note\n" + "".join(rows))
    with pytest.raises(InputError, match="line 50002 opens a quote"):
        read(tmp_path / "logs.csv")


def test_columns_at_two_rates_get_a_remedy(tmp_path):
    (tmp_path / "logs.csv").write_text("state_x,action\n" + "1,2\n,3\n,4\n" * 5)
    with pytest.raises(InputError, match=r"line 3.*state_x.*67% of rows.*resample"):
        read(tmp_path / "logs.csv")


def test_a_bad_cell_far_down_is_located(tmp_path):
    rows = "".join(f"{n // 1000},{n}.5,0.{'1' * 90}\n" for n in range(60_000))  # Several batches.
    (tmp_path / "logs.csv").write_text("episode,obs_0,action\n" + rows.replace(",59007.5", ",?"))
    with pytest.raises(InputError, match=r"episode 59, row 7 \(line 59009\), column obs_0: '\?'"):
        read(tmp_path / "logs.csv")


def test_cells_of_several_lines_survive_batching(tmp_path):
    row = '1,2,"' + "line\n" * 200 + '"\n'
    (tmp_path / "logs.csv").write_text("obs_0,action,note\n" + "1,2,a\n" * 100 + row * 5000)
    assert read(tmp_path / "logs.csv").lengths.tolist() == [5100]
    with (tmp_path / "logs.csv").open("a") as file:
        file.write("\n1,2")
    with pytest.raises(InputError, match=f"line {101 + 5000 * 201 + 2} has 2 fields"):
        read(tmp_path / "logs.csv")
