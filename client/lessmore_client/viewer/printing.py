"""The viewer's non-interactive output."""

import time
from collections.abc import Sequence

from rich.console import Console, Group
from rich.text import Text

from lessmore_client.viewer import details
from lessmore_client.viewer.entries import POLL_SECONDS, Entry, EntryReader
from lessmore_client.viewer.filtering import filter_entries
from lessmore_client.viewer.listing import Layout, render_outcome_counts


def print_entries(console: Console, reader: EntryReader, terms: str, with_steps: bool, follow: bool) -> None:
    print_batch = _print_steps if with_steps else _print_list
    entries = filter_entries(reader.read_entries(), terms)
    layout = Layout(entries, console.width)
    if entries and not with_steps:
        console.print(layout.render_header())
    print_batch(console, entries, layout)
    while follow:
        time.sleep(POLL_SECONDS)
        if new_entries := filter_entries(reader.read_entries(), terms):
            entries += new_entries
            print_batch(console, new_entries, Layout(entries, console.width))
    console.print(render_outcome_counts(entries) or "Nothing to show.")


def _print_list(console: Console, entries: Sequence[Entry], layout: Layout) -> None:
    if console.is_terminal:
        for entry in entries:
            console.print(layout.render_line(entry), no_wrap=True, overflow="ellipsis")
    else:
        console.file.writelines(f"{layout.render_line(entry).plain}\n" for entry in entries)
        console.file.flush()


def _print_steps(console: Console, entries: Sequence[Entry], layout: Layout) -> None:
    for entry in entries:
        console.print(Group(layout.render_line(entry), details.render_overview(entry), ""))
        for event in entry.parse_steps():
            console.print(Text(f"── at {event.at:.1f} s: ") + details.render_step_title(event))
            console.print(Group(details.render_step(event), ""))
