import importlib.util
import json
import shutil

import numpy as np
import pytest
import soundfile

from earmark.audio import read_audio
from earmark.cli import main
from earmark.debugger import sound

EXPECT = "can I get a small dark roast coffee with oat milk and some brown sugar"
MARKUP = "</script><img src=x onerror=alert(1)>\"'&amp;{{data}}"
CATEGORIAL = """
categorial:
  intents:
    order: {cues: drink, slots: {roast: roast}}
  words:
    n => drink: coffee
    n / n => roast[value=$value]: "{roast}"
lists:
  roast: [dark roast, light roast]
examples:
  - "[{roast}] coffee"
"""


@pytest.fixture(scope="module")
def browser(chromium):
    return chromium()


@pytest.fixture
def debug(browser, tmp_path):
    """Write a report and open it. The page must raise no error and ask for no other file."""
    page, faults = browser.new_page(viewport={"width": 1400, "height": 900}), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on(
        "request", lambda r: r.url.endswith(".html") or r.url[:5] == "blob:" or faults.append(r)
    )

    def opened(*arguments):
        assert main(["debug", *map(str, arguments), "-o", str(tmp_path / "report.html")]) == 0
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield opened
    page.close()
    assert faults == []


def click_at(page, seconds):
    tracks = page.locator("#tracks")
    share = seconds / float(tracks.get_attribute("aria-valuemax"))
    tracks.click(position={"x": share * tracks.bounding_box()["width"], "y": 60})


def test_the_page_explains_follows_the_cursor_and_plays(debug, clip, capsys):
    page = debug("coffee", clip, "--expect", EXPECT, "--miss", "1e-12")
    assert 'Outscored: "large" in place of "small"' in capsys.readouterr().out
    assert 'Outscored: "large" in place of "small"' in page.inner_text("#verdict")
    assert "size large" in page.inner_text("#results")
    for name in ("command", "size", "roast", "drink", "milk", "sugar"):
        lane = page.locator(f"[data-lane={name}]")
        assert lane.locator(".threshold").count() == 2
        assert lane.locator(".trial.accepted").count() == 1
        assert lane.locator("[data-sign=accepted]").count() >= 1

    click_at(page, 0.1)
    assert page.locator("#picture text.leader").count() == 0
    click_at(page, 2.95)
    assert "coffee with oat" in page.inner_text("#hypotheses tr:first-child")
    assert "sugar" in page.inner_text("#predicted")
    lit = page.locator("#picture text.leader:visible").all_text_contents()
    assert {"get", "{size}", "{drink}", "with", "{milk}", "oat"} <= set(lit)
    assert not {"{sugar}", "cancel", "soy"} & set(lit)

    page.keyboard.press("ArrowLeft")
    assert 2.8 < float(page.get_attribute("#tracks", "aria-valuenow")) < 2.93
    page.click("#play")
    page.locator("#hypotheses tr:first-child", has_text="brown").wait_for(timeout=60_000)


def test_markup_and_quotes_stay_text(debug, clip, tmp_path):
    grammar = tmp_path / "<b>'g\".json"
    rules = {"intents": {MARKUP: {"sentences": ["can I get a {size}"]}}}
    rules["lists"] = {"size": {"values": [{"in": "large", "out": MARKUP}]}}
    grammar.write_text(json.dumps(rules))
    audio = shutil.copy(clip, tmp_path / "<img src=x>\"'.flac")
    page = debug(grammar, audio, "--expect", MARKUP)
    assert page.inner_text("h1") == audio.name
    assert grammar.name in page.inner_text("#about")
    assert page.inner_text("#results").count(MARKUP) == 2
    assert MARKUP in page.inner_text("#verdict")
    assert MARKUP[:40] in page.text_content("#picture")
    assert page.locator("img").count() == 0


def test_a_categorial_domain_shows_its_word_graph_and_islands(debug, samples, tmp_path):
    (grammar := tmp_path / "orders.yaml").write_text(CATEGORIAL)
    soundfile.write(audio := tmp_path / "part.wav", np.pad(samples[19_500:37_500], 8000), 16_000)
    page = debug(grammar, audio, "--expect", "dark roast coffee")
    assert {"dark", "roast", "coffee"} <= set(page.locator("#word-graph text").all_text_contents())
    assert "dark roast coffee" in page.text_content("#islands")
    assert page.inner_text("#verdict b") == "Heard: "


def test_a_moment_of_silence_without_graphviz_still_gives_a_page(debug, tmp_path, monkeypatch):
    find = importlib.util.find_spec
    monkeypatch.setattr(
        importlib.util, "find_spec", lambda n: None if n == "pygraphviz" else find(n)
    )
    soundfile.write(tmp_path / "quiet.wav", np.zeros((200, 2)), 44_100)
    page = debug("coffee", tmp_path / "quiet.wav", "--expect", "cancel my order")
    assert page.inner_text("#results") == "No command"
    assert "Under the threshold" in page.inner_text("#verdict")
    assert "needs the extra 'draw'" in page.inner_text("#omissions")


def test_raw_samples_are_heard_at_the_given_rate(clip, tmp_path, capsys):
    speech, rate = read_audio(clip, 8000)
    soundfile.write(raw := tmp_path / "call.raw", speech, rate, "PCM_16")
    options = "--sample-rate", "8000", "-o", str(tmp_path / "r.html")
    assert main(["debug", "coffee", str(raw), *options]) == 0
    assert 'size="large"' in capsys.readouterr().out


def test_the_spectrogram_puts_a_tone_at_its_time_and_above_a_lower_one():
    times = np.arange(sound.RATE, dtype=np.float32) / sound.RATE
    tones = np.sin(2 * np.pi * np.where(times < 0.5, 500, 4000) * times) * (times > 0.2)
    levels = sound.spectrogram(tones)
    assert levels[:18].max() == 0
    assert 0 < levels[30].argmax() < sound.BANDS / 4 < sound.BANDS / 2 < levels[80].argmax()


@pytest.mark.parametrize(
    ("seconds", "arguments", "message"),
    [
        (1, ["-o", "a.wav"], "must end in .html"),
        (1, ["-o", "r.html", "--expect", " "], "--expect needs"),
        (0, ["-o", "r.html"], "a.wav: "),
        (301, ["-o", "r.html"], "at most 300 s"),
        (1, ["-o", "absent/r.html"], "cannot write"),
    ],
)
def test_a_mistake_gets_a_message_and_no_file(
    tmp_path, monkeypatch, capsys, seconds, arguments, message
):
    monkeypatch.chdir(tmp_path)
    soundfile.write("a.wav", np.zeros(8000 * seconds, np.int16), 8000)
    assert main(["debug", "coffee", "a.wav", *arguments]) == 1
    assert message in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["a.wav"]
