import pytest
from hypothesis import given
from hypothesis import strategies as st

from decoder.errors import GrammarError
from wfst.lexicon import PHONES, PackedLexicon, pack_lexicon, read_lexicon
from wfst.pronounce import pronounce


def spelled(found):
    return {word: [" ".join(way) for way in ways] for word, ways in found.items()}


def test_sources_in_order():
    words = ["cat", "dog", "dog's", "quorvale", "xkcd", "свет"]
    found, guessed = pronounce(words, {"dog": [("D", "AW", "S")]})
    assert found.pop("quorvale")[0][:2] == ("K", "W")
    assert spelled(found) == {
        "cat": ["K AE T"],
        "dog": ["D AW S"],
        "dog's": ["D AO G Z"],
        "xkcd": ["EH K S K EY S IY D IY"],
    }
    assert guessed == {"quorvale", "xkcd"}


@pytest.mark.parametrize(("last", "ending"), [("S", "IH Z"), ("K", "S"), ("OW", "Z")])
def test_possessives_follow_their_stem(last, ending):
    found, guessed = pronounce(["zorb's"], {"zorb": [("Z", last)]})
    assert (spelled(found), guessed) == ({"zorb's": [f"Z {last} {ending}"]}, set())


def test_english_serves_a_model_only_within_its_phones():
    own = {"cat": [("K", "AE", "T"), ("k", "a")]}
    found, guessed = pronounce(["cat", "tack", "dog", "quorvale"], {}, own)
    assert (spelled(found), guessed) == ({"cat": ["K AE T", "k a"], "tack": ["T AE K"]}, set())


def test_a_models_accented_words_are_found_as_spoken():
    assert pronounce(["ole"], {}, {"olé": [("o", "l", "e")]})[0] == {"ole": (("o", "l", "e"),)}


@given(st.lists(st.from_regex(r"[a-z][a-z']{0,14}", fullmatch=True), min_size=1, max_size=5))
def test_any_latin_word_is_pronounced_the_same_alone_or_among_others(words):
    found, _ = pronounce(words, {})
    assert all(way and set(way) <= set(PHONES) for word in words for way in found[word])
    assert pronounce(words[:1], {})[0] == {words[0]: found[words[0]]}


def test_packed_lexicon_round_trip(tmp_path):
    lexicon = {"a": (("AH",), ("EY",)), "a's": (("EY", "Z"),), "zh": (("ZH",),)}
    pack_lexicon(lexicon, tmp_path / "packed")
    packed = PackedLexicon(tmp_path / "packed")
    assert dict(packed) == lexicon
    assert not any(word in packed for word in ("", "z", "zz", "b"))


def test_reading_cmudict_layout(tmp_path):
    path = tmp_path / "words.dict"
    path.write_bytes(b"\xef\xbb\xbf;;; notes\r\nTHE  DH AH0\r\n\r\nthe(2)\tDH IY1 # stressed\r\n")
    assert spelled(read_lexicon(path)) == {"the": ["DH AH", "DH IY"]}
    path.write_text("ma m a1\nma m a2\n")
    assert spelled(read_lexicon(path)) == {"ma": ["m a1", "m a2"]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a AH\nb\n", ":2: expected a word and its phones"),
        ("a,AH B\n", ":1: expected a word and its phones"),
        ("a 1.0 AH\n", ":1: a column of probabilities"),
        ("\n", "no pronunciations"),
    ],
)
def test_bad_lexicons(tmp_path, text, cause):
    (tmp_path / "bad").write_text(text)
    with pytest.raises(GrammarError, match=cause):
        read_lexicon(tmp_path / "bad")


def test_a_lexicon_from_a_spreadsheet_reads_like_the_plain_one(tmp_path):
    (path := tmp_path / "words.tsv").write_text('Word\tPhones\n"go"\t"G OW1"\nno\tN\tOW1\t\n')
    assert read_lexicon(path) == {"go": (("G", "OW"),), "no": (("N", "OW"),)}
    path.write_text("go\tG OW\tverb\n")
    with pytest.raises(GrammarError, match=r"words\.tsv:1: a column follows"):
        read_lexicon(path)


def test_a_persian_word_may_hold_a_non_joiner(tmp_path):
    word = "\u0645\u06cc\u200c\u0631\u0648\u0645"
    (path := tmp_path / "words.dic").write_text(f"{word} m i r a v a m\n")
    assert list(read_lexicon(path)) == [word]


def test_words_that_differ_only_in_an_accent_are_both_heard():
    own = {"schon": (("S", "o", "n"),), "schön": (("S", "2", "n"),)}
    assert pronounce(["schon"], {}, own)[0] == {"schon": (*own["schon"], *own["schön"])}
