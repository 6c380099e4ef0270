"""The interactive viewer, and its first screen."""

from typing import ClassVar

from rich.text import Text
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.screen import Screen
from textual.widgets import Footer, Input, Static

from lessmore_client.errors import UserError
from lessmore_client.rendering.text import render_plain
from lessmore_client.viewer import details
from lessmore_client.viewer.entries import POLL_SECONDS, EntryReader, find_comparable_trials
from lessmore_client.viewer.entry_list import EntryList
from lessmore_client.viewer.filtering import filter_entries
from lessmore_client.viewer.listing import render_outcome_counts
from lessmore_client.viewer.screens import ComparisonScreen, Pane, StepsScreen
from lessmore_ir.errors import DocumentError


class ListScreen(Screen[None]):
    AUTO_FOCUS = "EntryList"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "steps", "Steps"),
        Binding("c", "compare", "Compare architectures"),
        Binding("slash", "app.focus('filter')", "Filter"),
        Binding("f", "follow", "Follow"),
        Binding("q", "app.quit", "Quit"),
        Binding("escape", "clear_filter", show=False),
    ]

    def __init__(self, reader: EntryReader, terms: str, following: bool) -> None:
        super().__init__()
        self._reader = reader
        self._entries = reader.read_entries()
        self._following = following
        self._list = EntryList()
        self._status = Static(id="status", markup=False)
        self._filter = Input(terms, "/ to filter, as in arch:A3 -outcome:match", id="filter", compact=True)

    def compose(self) -> ComposeResult:
        yield self._status
        yield self._filter
        with Container(classes="split"):
            yield self._list
            yield Pane()
        yield Footer()

    def on_mount(self) -> None:
        self._refresh_list()
        self.set_interval(POLL_SECONDS, self._poll_file)

    def on_input_changed(self) -> None:
        self._refresh_list()

    def on_input_submitted(self) -> None:
        self._list.focus()

    def on_entry_list_moved(self) -> None:
        self.query_one(Pane).show(details.render_overview(self._list.current) if self._list.current else "")

    def action_steps(self) -> None:
        if self._list.current:
            self.app.push_screen(StepsScreen(self._list.current))

    def action_compare(self) -> None:
        if self._list.current and (trials := find_comparable_trials(self._list.current, self._entries)):
            self.app.push_screen(ComparisonScreen(trials))
        else:
            self.notify("Only trials can be compared.")

    def action_follow(self) -> None:
        self._following = not self._following
        self._refresh_list()

    def action_clear_filter(self) -> None:
        self._filter.clear()
        self._list.focus()

    def _poll_file(self) -> None:
        try:
            new_entries = self._reader.read_entries()
        except (DocumentError, OSError) as error:
            self.app.exit(return_code=2, message=render_plain(str(error)))
            return
        if new_entries:
            self._entries += new_entries
            self._refresh_list()

    def _refresh_list(self) -> None:
        try:
            visible_entries = filter_entries(self._entries, self._filter.value)
        except UserError as error:
            self._status.update(render_plain(str(error), "red"))
            return
        self._list.show(visible_entries)
        if self._following:
            self._list.action_go_to(-1)
        count = f"{len(visible_entries):,} of {len(self._entries):,}{', following' * self._following}  "
        self._status.update(Text.assemble((count, "bold"), render_outcome_counts(visible_entries)))


class Viewer(App[None]):
    CSS_PATH = "viewer.tcss"
    ENABLE_COMMAND_PALETTE = False

    def __init__(self, reader: EntryReader, terms: str = "", following: bool = False) -> None:
        super().__init__()
        self.HORIZONTAL_BREAKPOINTS = [(0, "narrow"), (140, "wide")]
        self._first_screen = ListScreen(reader, terms, following)

    def get_default_screen(self) -> Screen[None]:
        return self._first_screen
