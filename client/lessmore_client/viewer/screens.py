"""The screens that show one entry."""

from collections.abc import Sequence
from typing import ClassVar

from rich.console import RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, VerticalScroll
from textual.screen import Screen
from textual.widgets import Footer, OptionList, Static

from lessmore_client.viewer import details
from lessmore_client.viewer.entries import Entry

_BACK = Binding("escape,q", "app.pop_screen", "Back")


class Pane(VerticalScroll):
    """Scrolls one renderable."""

    def __init__(self, content: RenderableType = "") -> None:
        self._content = Static(content, markup=False)
        super().__init__(self._content)

    def show(self, content: RenderableType) -> None:
        self._content.update(content)
        self.scroll_home(animate=False)


class StepsScreen(Screen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        _BACK,
        Binding("space,pagedown", "scroll(1)", "Scroll down", priority=True),
        Binding("b,pageup", "scroll(-1)", "Scroll up", priority=True),
    ]

    def __init__(self, entry: Entry) -> None:
        super().__init__()
        self._entry = entry
        self._steps = entry.parse_steps()

    def compose(self) -> ComposeResult:
        titles = [
            Text(f"{event.at:5.1f} s  ", "dim") + details.render_step_title(event) for event in self._steps
        ]
        with Container(classes="split"):
            yield OptionList(details.render_title(self._entry), *titles)
            yield Pane()
        yield Footer()

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        index = event.option_index
        self.query_one(Pane).show(
            details.render_step(self._steps[index - 1]) if index else details.render_overview(self._entry)
        )

    def action_scroll(self, pages: int) -> None:
        pane = self.query_one(Pane)
        pane.scroll_relative(y=pages * (pane.size.height - 1), animate=False)


class ComparisonScreen(Screen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [_BACK]

    def __init__(self, entries: Sequence[Entry]) -> None:
        super().__init__()
        self._entries = entries

    def compose(self) -> ComposeResult:
        yield Pane(details.render_comparison(self._entries))
        yield Footer()
