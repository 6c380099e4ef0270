"""A virtualised list: it renders only the visible lines."""

from typing import ClassVar

from rich.segment import Segment
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from lessmore_client.viewer.entries import Entry
from lessmore_client.viewer.listing import Layout

_HEADER_LINES = 1


class EntryList(ScrollView, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,j", "move(1)", show=False),
        Binding("up,k", "move(-1)", show=False),
        Binding("pagedown", "move_pages(1)", show=False),
        Binding("pageup", "move_pages(-1)", show=False),
        Binding("home,g", "go_to(0)", show=False),
        Binding("end,G", "go_to(-1)", show=False),
    ]
    COMPONENT_CLASSES: ClassVar[set[str]] = {"entry-list--cursor"}

    class Moved(Message):
        """Posted when the cursor moves."""

    def __init__(self) -> None:
        super().__init__()
        self.entries: list[Entry] = []
        self.current: Entry | None = None
        self._cursor = 0
        self._column_layout = Layout([], 0)

    def show(self, entries: list[Entry]) -> None:
        """Keeps the cursor on its entry, if `entries` still contains it."""
        self.entries = entries
        self.virtual_size = Size(0, len(entries) + _HEADER_LINES)
        self._column_layout = Layout(entries, self.size.width - self.styles.scrollbar_size_vertical)
        if self.current in entries:
            self._cursor = entries.index(self.current)
        else:
            self.action_go_to(0)
        self.refresh()

    def action_move(self, lines: int) -> None:
        self.action_go_to(max(0, self._cursor + lines))

    def action_move_pages(self, pages: int) -> None:
        self.action_move(pages * (self.size.height - _HEADER_LINES))

    def action_go_to(self, index: int) -> None:
        last_index = len(self.entries) - 1
        self._cursor = last_index if index < 0 else min(index, last_index)
        self.current = self.entries[self._cursor] if self.entries else None
        self.call_after_refresh(self._scroll_to_cursor)
        self.refresh()
        self.post_message(self.Moved())

    def on_resize(self) -> None:
        self.show(self.entries)

    def on_click(self, event: events.Click) -> None:
        if event.y >= _HEADER_LINES:
            self.action_go_to(self.scroll_offset.y + event.y - _HEADER_LINES)

    def render_line(self, y: int) -> Strip:
        index, style = self.scroll_offset.y + y - _HEADER_LINES, self.rich_style
        if index >= len(self.entries):
            return Strip.blank(self.size.width, style)
        text = (
            self._column_layout.render_header()
            if y < _HEADER_LINES
            else self._column_layout.render_line(self.entries[index])
        )
        if y >= _HEADER_LINES and index == self._cursor:
            style = self.get_component_rich_style("entry-list--cursor")
        segments = Segment.apply_style(text.render(self.app.console), style)
        return Strip(segments).adjust_cell_length(self.size.width, style)

    def _scroll_to_cursor(self) -> None:
        self.scroll_to_region(Region(0, self._cursor, 1, 1 + _HEADER_LINES), animate=False, immediate=True)
