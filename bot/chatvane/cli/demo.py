"""`chatvane demo`."""

from dataclasses import replace
from datetime import UTC
from pathlib import Path

import click

from chatvane import wording


@click.command("demo")
@click.option(
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    default="chatvane-demo",
    show_default=True,
    help="The folder for the report, and for the alert's and the digest's charts.",
)
def command(output: Path) -> None:
    from chatvane.app.delivery import Posting
    from chatvane.demo.replay import replay
    from chatvane.document import Chart, Document
    from chatvane.render import files, terminal

    click.echo(
        "Lanternfall is a fictional game, and its players are made up. Replaying 18 days of their chat:\n"
        "a calm fortnight, a bad patch and a fix. The database is in memory, and nothing is sent anywhere."
    )
    latest: dict[str, tuple[float, Document]] = {}

    def show(time: float, note: str, document: Document) -> None:
        click.secho(f"\n── {wording.moment(time, UTC)} UTC: {note} ".ljust(80, "─"), fg="cyan")
        click.echo(terminal.render(document))

    def post(time: float, posting: Posting) -> None:
        if posting.news == "urgent":
            show(time, "the bot alerts staff", posting.document)
        elif posting.replaces and posting.news == "news":
            show(time, "the bot edits its alert a last time", posting.document)
        latest["alert" if posting.replaces or posting.news == "urgent" else "digest"] = time, posting.document

    report = replay(post)
    show(latest["digest"][0], "the bot posts its third weekly digest", latest["digest"][1])

    output.mkdir(parents=True, exist_ok=True)
    written = files.save(replace(report, title="Lanternfall, a fictional community"), output / "report.html")
    for name, (_, document) in latest.items():
        if any(isinstance(block, Chart) for block in document.blocks):
            written += files.save(document, output / f"{name}.png")
    click.echo(f"\nWrote {', '.join(map(str, written))}. Open the report in a browser.")
