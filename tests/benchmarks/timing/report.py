"""Figures as Markdown tables and as a plot."""

import re
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure

PAGE = Path(__file__).resolve().parents[3] / "docs" / "speed.md"


def ms(cpu_s):
    """Write seconds as milliseconds, to three figures."""
    return np.format_float_positional(1000 * cpu_s, 3, fractional=False, trim="-")


def table(head, rows, names=1):
    """The first `names` columns are text, and the rest figures."""
    rule = ["---"] * names + ["--:"] * (len(head) - names)
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in (head, rule, *rows))


def publish(name, text):
    """Put the text between the page's two `<!-- name -->` lines."""
    mark = f"<!-- {name} -->"
    marked = f"{mark}\n\n{text}\n\n{mark}"
    PAGE.write_text(re.sub(f"{mark}.*?{mark}", marked, PAGE.read_text(), flags=re.DOTALL))


def plot(cpu):
    """Draw each case's CPU seconds a second, by system."""
    systems = list(next(iter(cpu.values())))
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "earmark"}):
        figure = Figure(figsize=(7, 4), layout="constrained")
        axes = figure.subplots()
        for place, system in enumerate(systems):
            values = np.array([each[system] for each in cpu.values()])
            rows = np.arange(len(cpu)) + (place - 1) / 4
            bars = axes.barh(rows, 1000 * values, 1 / 4, label=system)
            axes.bar_label(bars, list(map(ms, values)), padding=3, fontsize="small")
        axes.set_yticks(range(len(cpu)), list(cpu))
        axes.set(xscale="log", xlabel="CPU, ms a second of audio (logarithmic)")
        axes.set_xlim(1, 2 * axes.get_xlim()[1])
        axes.xaxis.set_major_formatter("{x:g}")
        axes.invert_yaxis()
        axes.spines[["top", "right"]].set_visible(False)
        figure.legend(frameon=False, loc="outside upper center", ncols=len(systems))
        figure.savefig(PAGE.with_suffix(".svg"), metadata={"Date": None})
