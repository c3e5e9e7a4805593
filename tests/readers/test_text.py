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
    "column state_1: 'inf' is not": CLEAN.replace(",3,", ",inf,"),
    "line 5 has 4 fields, but the header has 6": CLEAN[:-8],
    r"column time has 's' .line 2.": CLEAN.replace("note\n", "note\n-,s,m,m,N,\n"),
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
    (tmp_path / "logs.csv").write_bytes(CLEAN.encode("utf-16"))
    with pytest.raises(InputError, match="not UTF-8"):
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
