"""The New core tab: from a user's sources to a manifest, which then becomes the chosen core."""

from pathlib import Path
from typing import NamedTuple

from PySide6.QtWidgets import QFileDialog, QLineEdit, QPlainTextEdit

from crypto_fpga.catalog import algorithms
from crypto_fpga.external.interfaces import INTERFACES
from crypto_fpga.external.manifest import FILE_NAME
from host.gui.picker import Picker
from host.gui.requests import command
from host.gui.view import View
from host.gui.widgets import button, choices, column, fixed_font, label, row
from host.gui.worker import Ended, Reporter

_GUESS = "guess"


class Written(NamedTuple):
    """What the manifest now holds, and what is to be said of it."""

    manifest: Path
    text: str
    passes: bool
    remarks: str


class NewCoreView(View):
    title = "New core"

    def __init__(self, picker: Picker):
        super().__init__(picker)
        self.sources: list[str] = []
        self._written: Written | None = None
        self.source_names = label()
        self.folder = QLineEdit(placeholderText=f"The folder for {FILE_NAME}")
        self.top = QLineEdit(placeholderText=_GUESS)
        self.algorithm = choices([_GUESS, *algorithms()], editable=True)
        self.interface = choices([_GUESS, *INTERFACES])
        self.run_button = self.starter("Describe", self.run, "Write a manifest for these sources")
        self.manifest = QPlainTextEdit(readOnly=True)
        self.manifest.setFont(fixed_font())
        self.manifest.setPlaceholderText("The manifest is shown here, as it improves.")

        files = button("Choose files…", self._ask_for_files, "Sources, a .f list or a project")
        folder = button("Choose a folder…", self._ask_for_folder)
        sources = row("Sources", files, folder, self.source_names, None, "Write to", self.folder)
        known = ("Top", self.top, "Algorithm", self.algorithm, "Interface", self.interface)
        self.fill(
            column(sources, row(*known, None, self.run_button), self.manifest, grow=self.manifest)
        )
        for field in (self.folder, self.top):
            field.textChanged.connect(self.command_changed)
        for box in (self.algorithm, self.interface):
            box.currentTextChanged.connect(self.command_changed)

    def command(self) -> str:
        sources = [word for source in self.sources for word in ("--from", source)]
        return command("new-core", self.folder.text() or ".", *sources, **self._wishes())

    def use_sources(self, sources: list[str]) -> None:
        self.sources, first = sources, Path(sources[0])
        self.source_names.setText(first.name if len(sources) == 1 else f"{len(sources)} files")
        self.folder.setText(str(first if first.is_dir() else first.parent))
        self.command_changed.emit()

    def run(self) -> None:
        if not self.sources:
            self.refuse("Choose the sources first.")
            return
        manifest = Path(self.folder.text(), FILE_NAME)
        self.measure(_describe, list(map(Path, self.sources)), manifest, self._wishes())

    def receive(self, news: object) -> None:
        if isinstance(news, Written):
            self._written = news
            self.manifest.setPlainText(news.text)

    def finished(self, ended: Ended) -> None:
        if not (written := self._written) or ended.error:
            return
        if written.passes:
            self.picker.open_manifest(str(written.manifest))
            said = f"Wrote {written.manifest}, and the vectors pass. It is now the chosen core."
            self.message.say(f"{said}\n{written.remarks}".strip(), good=True)
        else:
            self.complain(f"Wrote {written.manifest} as a draft. {written.remarks}")

    def clear(self) -> None:
        self._written = None
        self.manifest.clear()

    def _wishes(self) -> dict[str, str]:
        texts = {
            "top": self.top.text(),
            "algorithm": self.algorithm.currentText(),
            "interface": self.interface.currentText(),
        }
        return {
            key: text.strip() for key, text in texts.items() if text.strip() not in ("", _GUESS)
        }

    def _ask_for_files(self) -> None:
        if files := QFileDialog.getOpenFileNames(self, "Choose a core's sources")[0]:
            self.use_sources(files)

    def _ask_for_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Choose a core's folder"):
            self.use_sources([folder])


def _describe(
    reporter: Reporter, sources: list[Path], manifest: Path, wishes: dict[str, str]
) -> None:
    from host.new_core.describe import describe
    from host.new_core.drafting import Draft
    from host.new_core.wishes import Wishes

    def show(draft: Draft) -> None:
        remarks = "\n".join(filter(None, [draft.problem, *draft.notes]))
        reporter.send(Written(manifest, draft.text, not draft.problem, remarks))

    reporter.progress(None, "Reading the sources")
    describe(
        sources,
        manifest,
        Wishes(wishes.get("top"), wishes.get("algorithm"), wishes.get("interface")),
        on_progress=reporter.progress,
        on_draft=show,
    )
