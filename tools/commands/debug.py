"""`earmark debug`: one web page that shows how a recording was decoded."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from decoder.errors import AudioError, EarmarkError
from decoder.files import replacing

from .. import display
from . import options

MAX_DURATION_S = 300


def add_arguments(parser: ArgumentParser) -> None:
    options.add_grammar(parser)
    parser.add_argument("audio", metavar="AUDIO", help="a recording, or - for standard input")
    parser.add_argument(
        "-o", "--output", metavar="REPORT", type=Path, required=True, help="the .html file to write"
    )
    parser.add_argument(
        "--expect", metavar="TEXT", help="what was said; the report tells why that reading lost"
    )
    options.add_raw_rate(parser)
    options.add_settings(parser)


def run(args: Namespace) -> int:
    if args.output.suffix.lower() not in (".html", ".htm"):
        raise EarmarkError(f"{args.output}: a report's name must end in .html")
    if args.expect is not None and not args.expect.strip():
        raise EarmarkError("--expect needs the words that were said")
    from ..audio import read_audio
    from ..debugger.report import report
    from ..debugger.trace import trace
    from ..recording import event_json

    samples, rate = read_audio(args.audio, raw_rate=args.sample_rate)
    if not 0 < len(samples) <= MAX_DURATION_S * rate:
        raise AudioError(
            f"{args.audio}: lasts {len(samples) / rate:,.0f} s, and a report needs some audio, "
            f"at most {MAX_DURATION_S} s; cut out the part to look at"
        )
    recognizer = options.recognizer(args)
    found = trace(recognizer, samples, rate, options.context(args), args.expect)
    names = {"grammar": Path(args.grammar).name, "file": Path(args.audio).name}
    page = report(recognizer, found, samples, rate, names | {"expect": args.expect})
    with replacing(args.output) as file:
        file.write(page.encode())

    results = [event for event in map(event_json, found.events) if event["type"] == "utterance"]
    lines = [line for result in results for line in display.utterance_lines(result)]
    print("\n".join(lines) or "no command")
    if found.verdict:
        print(found.verdict)
    return 0
