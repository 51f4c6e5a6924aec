"""`earmark serve`: a grammar over HTTP, WebSocket and Wyoming."""

import os
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace

from decoder.errors import SettingError
from decoder.extras import require

from . import options

VOSK_PORT = 2700


def add_arguments(parser: ArgumentParser) -> None:
    options.add_grammar(parser)
    group = parser.add_argument_group("server")
    group.add_argument(
        "--port", type=_port, default=VOSK_PORT, help="for HTTP and WebSocket (default %(default)s)"
    )
    group.add_argument(
        "--wyoming", metavar="PORT", type=_port, help="also serve Home Assistant, on this port"
    )
    group.add_argument(
        "--host",
        default="127.0.0.1",
        help="the address to listen on; 0.0.0.0 lets other machines in (default %(default)s)",
    )
    group.add_argument(
        "--token", help="a secret that HTTP and WebSocket clients must give; or set EARMARK_TOKEN"
    )
    group.add_argument(
        "--allow-origin",
        dest="origins",
        metavar="URL",
        action="append",
        default=[],
        help="let this site's pages in, such as https://kiosk.example",
    )
    group.add_argument(
        "--max-streams",
        metavar="N",
        type=options.positive_integer,
        default=128,
        help="refuse more streams and uploads at once (default %(default)s)",
    )
    group.add_argument(
        "--idle",
        metavar="SECONDS",
        type=options.positive_integer,
        default=120,
        help="drop a client that stalls for this long (default %(default)s)",
    )
    options.add_nbest(parser)
    options.add_settings(parser)


def run(args: Namespace) -> int:
    for module in ("aiohttp", "wyoming"):
        require(module, "serve", "the server")
    if args.wake and args.wyoming is not None:
        raise SettingError("--wyoming takes no --wake: Home Assistant listens for the wake word")
    if sys.platform == "win32":
        from asyncio import run as run_loop
    else:
        require("uvloop", "serve", "the server")
        from uvloop import run as run_loop

    from ..server.access import Access
    from ..server.app import serve
    from ..server.grammar import LiveGrammar
    from ..server.service import Service

    token = os.environ.get("EARMARK_TOKEN") if args.token is None else args.token
    access = Access(args.host, args.origins, token)
    grammar = LiveGrammar(args.grammar, args.model, options.lists(args), options.settings(args))
    options.report_guesses(grammar.recognizer)
    service = Service(grammar, options.context(args) or {}, args.max_streams, args.idle)
    run_loop(serve(service, access, args.port, args.wyoming))
    return 0


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65_535:
        raise ArgumentTypeError(f"expected a port from 0 to 65535, got {text!r}")
    return int(text)
