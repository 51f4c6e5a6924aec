import asyncio
import json
import os
import signal
from urllib.parse import quote

import psutil
import pytest

from earmark.server.grammar import LiveGrammar
from tests.tools.server.clients import CLIP, PCM, converse, exchange, open_socket
from tests.tools.server.launch import serving, until

COFFEE = CLIP.with_name("coffee.yaml").read_text()


def intents(events):
    return [event["intent"] for event in events if event["type"] == "utterance"]


def test_a_changed_grammar_is_served_and_a_broken_one_is_not(tmp_path):
    (grammar := tmp_path / "bar.yaml").write_text(COFFEE)
    with serving(grammar, "--context", "open=true") as server, open_socket(server) as early:
        grammar.write_text("intents: [")
        assert "bar.yaml:" in until(lambda: server.health["error"])
        assert "kept the old grammar" in server.log
        assert intents(exchange(server, PCM)) == ["orderDrink"]

        # As editors save: a new file takes the old one's name.
        renamed = COFFEE.replace("orderDrink:", "buy:\n    requires_context: {open: true}")
        (draft := tmp_path / "draft").write_text(renamed)
        draft.replace(grammar)
        until(lambda: server.health["version"] == 2)
        assert server.health["error"] is None
        assert intents(exchange(server, PCM)) == ["buy"]
        closed = quote(json.dumps({"open": False}))
        assert "buy" not in intents(exchange(server, PCM, path=f"/stream?context={closed}"))
        assert intents(converse(early, PCM)) == ["orderDrink"]


def reloaded(grammar, broken=False):
    async def follow():
        async with asyncio.timeout(120):
            await grammar.changed()
            await grammar.reload()

    asyncio.run(follow())
    assert bool(grammar.error) == broken
    return grammar.recognizer


def test_an_imported_file_is_watched(tmp_path):
    (main := tmp_path / "main.gram").write_text(
        "#JSGF V1.0; grammar main; import <parts.colour>; public <paint> = paint it <colour>;"
    )
    parts = "#JSGF V1.0; grammar parts; public <colour> = red;"
    (tmp_path / "parts.gram").write_text(parts)
    grammar = LiveGrammar(str(main), "sphinx", {}, {"strict": True})
    assert not grammar.recognizer.parse("paint it green")
    (tmp_path / "parts.gram").write_text(parts.replace("red", "green"))
    recognizer = reloaded(grammar)
    assert recognizer.parse("paint it green")
    assert recognizer.settings.strict


def test_mending_a_new_import_is_noticed(tmp_path):
    rules = "#JSGF V1.0; grammar main; public <paint> = paint it red;"
    (main := tmp_path / "main.gram").write_text(rules)
    grammar = LiveGrammar(str(main), "sphinx", {}, {"strict": True})
    main.write_text(rules.replace("public", "import <parts.hue>; public").replace("red", "<hue>"))
    reloaded(grammar, broken=True)
    (parts := tmp_path / "parts.gram").write_text("#JSGF V1.0; grammar parts; public <hue> = (;")
    reloaded(grammar, broken=True)
    parts.write_text("#JSGF V1.0; grammar parts; public <hue> = green;")
    assert reloaded(grammar).parse("paint it green")


def test_a_folder_and_a_list_are_watched(tmp_path):
    (folder := tmp_path / "rules").mkdir()
    (folder / "a.yaml").write_text("intents: {call: {sentences: ['call {name}']}}")
    (names := tmp_path / "names.txt").write_text("Anna")
    grammar = LiveGrammar(str(folder), "sphinx", {"name": names}, {})
    names.write_text("Anna\nBoris")
    assert reloaded(grammar).parse("call boris")[0].slots == {"name": "Boris"}
    (folder / "b.yaml").write_text("intents: {stop: {sentences: ['hang up']}}")
    assert reloaded(grammar).parse("hang up")[0].intent == "stop"


@pytest.mark.skipif(os.name != "posix", reason="stops the compiler with a signal")
def test_a_slow_compiler_stalls_nothing_and_dies_with_its_task():
    grammar, me = LiveGrammar("coffee", "sphinx", {}, {}), psutil.Process()
    others = set(me.children())

    async def cancel():
        task = asyncio.create_task(grammar.reload())
        await asyncio.sleep(0)
        (compiler,) = set(me.children()) - others
        compiler.send_signal(signal.SIGSTOP)
        await asyncio.sleep(0.1)
        assert os.getsid(compiler.pid) != os.getsid(0)
        assert task.cancel()
        await asyncio.wait([task])
        assert not compiler.is_running()

    asyncio.run(cancel())
    assert (grammar.version, grammar.error) == (1, None)
