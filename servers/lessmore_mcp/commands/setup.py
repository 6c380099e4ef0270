"""`lessmore-mcp --setup`: builds the toolchain and shows its progress."""

from rich.console import Console
from rich.progress import BarColumn, TaskProgressColumn, TimeElapsedColumn
from rich.progress import Progress as ProgressBar

from lessmore_engine.preparation import prepare_toolchain
from lessmore_engine.progress import Progress
from lessmore_ir.home import get_home_directory


def run_setup() -> None:
    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    columns = (BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
    printed_stages = set()
    with ProgressBar(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("", total=1)

        def show_progress(progress: Progress) -> None:
            bar.update(task, completed=progress.fraction)
            if progress.stage not in printed_stages and progress.fraction < 1:
                printed_stages.add(progress.stage)
                console.print(progress.stage)

        prepare_toolchain(on_progress=show_progress)
    console.print(f"The toolchain is ready in {get_home_directory()}.")
