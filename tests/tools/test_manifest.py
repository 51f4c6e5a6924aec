import pytest

from decoder.errors import EarmarkError
from earmark.manifest import Row, read_manifest


def test_rows_as_windows_saves_them(tmp_path):
    lines = [
        '\ufeff{"Audio": "clips\\\\a.wav", "intent": "go", "slots": {"n": 3}, "note": 1}',
        " ",
        '{"text": "one\u2028line", "intent": "", "slots": null}',
    ]
    (path := tmp_path / "m.jsonl").write_text("\n".join(lines), newline="\r\n")
    assert read_manifest(path) == [
        Row(f"{path}:1", tmp_path / "clips" / "a.wav", intent="go", slots={"n": 3}),
        Row(f"{path}:3", None, "one\u2028line"),
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("audio,text", "one JSON object a line"),
        ("[" * 10**5, "one JSON object a line"),
        ('{"audio": "a.wav",}', "trailing comma.*column 18"),
        (r'{"audio": "clips\a.wav"}', "escape: column 17"),
        ('{"path": "a.wav"}', "neither 'audio' nor 'text'"),
        ('{"audio": 7}', "'audio' must be a path"),
        ('{"audio": "a", "slots": []}', "'slots' must be an object"),
        ('{"audio": "a", "word_times": [[]]}', "'word_times' must be"),
        ('{"audio": "a", "slot_times": {"n": [1, NaN]}}', "'slot_times' must be"),
    ],
    ids=range(9),
)
def test_a_bad_row_is_named_by_its_line(tmp_path, line, cause):
    (path := tmp_path / "m.jsonl").write_text('{"text": "fine"}\n' + line)
    with pytest.raises(EarmarkError, match=f"m.jsonl:2: .*{cause}"):
        read_manifest(path)
