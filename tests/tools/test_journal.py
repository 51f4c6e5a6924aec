import pytest

from decoder.errors import EarmarkError
from earmark.jobs import Item
from earmark.journal import Journal

RECORDS = [{"file": name, "utterances": [n]} for n, name in enumerate("aba")]
ITEMS = [Item(name, name) for name in "aba"]


def test_a_kill_at_any_byte_loses_and_repeats_nothing(tmp_path):
    journal = Journal(path := tmp_path / "out.jsonl", "f00d")
    for record in RECORDS:
        journal.add(record)
    whole = path.read_bytes()
    for size in range(len(whole) + 1):
        path.write_bytes(whole[:size])
        done = whole[:size].count(b"\n")
        assert journal.resume(ITEMS) == RECORDS[:done] + [None] * (3 - done)
        for record in RECORDS[done:]:
            journal.add(record)
        assert path.read_bytes() == whole


def test_a_link_is_followed_and_a_private_file_stays_private(tmp_path):
    (private := tmp_path / "private.jsonl").touch(0o600)
    (link := tmp_path / "out.jsonl").symlink_to(private.name)
    journal = Journal(link, "f00d")
    journal.resume(ITEMS)
    journal.add(RECORDS[0])
    assert link.is_symlink()
    assert private.stat().st_mode & 0o777 == 0o600
    assert Journal(private, "f00d").resume(ITEMS) == [RECORDS[0], None, None]


def test_failures_are_tried_again(tmp_path):
    journal = Journal(path := tmp_path / "out.jsonl", "f00d")
    journal.add({"file": "a", "error": "missing"})
    journal.add({"file": "other", "error": "missing"})
    assert journal.resume(ITEMS[:1]) == [None]
    assert path.read_text().count("missing") == 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"job": "beef", "file": "a"}\n', "another grammar"),
        (b'{"audio": "a.wav"}', "not a result"),
        (b"RIFF\xff\xfe", "not a result"),
    ],
)
def test_other_files_are_left_alone(tmp_path, content, cause):
    (path := tmp_path / "out.jsonl").write_bytes(content)
    with pytest.raises(EarmarkError, match=f"out.jsonl:1: .*{cause}"):
        Journal(path, "f00d").resume(ITEMS)
    assert path.read_bytes() == content
