"""Running GHDL on copies of the sources under plain names, so that its output shows no path."""

import posixpath
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from boards.hdl.files import Files
from boards.hdl.vhdl.text import Text
from boards.hdl.vhdl.workarounds import rewritten
from boards.tools.run import ToolFailedError, find_tool, run_tool

TIMEOUT_S = 1800
MAX_REWRITES = 20
# Most VHDL-93 is also VHDL-2008, but not all.
_STANDARDS = ("--std=08", "--std=93c")
# Accept what commercial tools accept, Synopsys's arithmetic packages above all.
_OPTIONS = ("-fsynopsys", "-fexplicit", "-frelaxed", "--syn-binding", "-fno-color-diagnostics")


class Ghdl:
    """`texts`, `libraries` and `names` are by the name of a file's copy."""

    def __init__(self, files: Files):
        self.project = files.project
        self.program = find_tool("ghdl", "A VHDL core needs GHDL: `apt install ghdl`.")
        listed = {f"source{i}.vhd": each for i, each in enumerate(self.project.vhdl)}
        self.libraries = {copy: library for copy, (library, _) in listed.items()}
        self.names = {copy: name for copy, (_, name) in listed.items()}
        self._sources = {copy: files.text(name) for copy, name in self.names.items()}
        self._texts: dict[str, Text] = {}
        self._standard = _STANDARDS[0]
        self.rewritten_places: list[str] = []

    @property
    def key(self) -> object:
        tool = Path(self.program).stat()
        return (self._sources, self.libraries, self.names, tool.st_size, tool.st_mtime_ns)

    @property
    def may_read_files(self) -> bool:
        """GHDL does not report which, so what it makes of such sources cannot be cached."""
        uncommented = (re.sub(r"--.*", "", source) for source in self._sources.values())
        return any(re.search(r"(?i)\bfile\s+[\w\s,]+:", source) for source in uncommented)

    @property
    def texts(self) -> dict[str, Text]:
        if not self._texts:
            plain = {
                copy: Text(source.encode("ascii", "replace").decode().replace("\t", " "))
                for copy, source in self._sources.items()
            }
            units = {unit for text in plain.values() for unit in text.units()}
            self._texts = {copy: self._unlisted_as_work(plain[copy], units) for copy in plain}
        return self._texts

    def home_of(self, entity: str) -> str | None:
        """The copy that declares an entity or a configuration, if possible in `work`."""
        homes = [
            copy
            for copy, text in self.texts.items()
            if entity.lower() in text.units("entity|configuration")
        ]
        return min(homes, key=lambda copy: self.libraries[copy] != "work", default=None)

    def library_of(self, entity: str) -> str:
        return self.libraries.get(self.home_of(entity) or "", "work")

    def major_version(self, folder: Path) -> int:
        version = re.search(r"\d+", run_tool([self.program, "--version"], folder, 60))
        return int(version[0]) if version else 0

    def synthesise(self, folder: Path, top: str, generics: Mapping[str, str], form: str) -> str:
        """The netlist in one of GHDL's forms, after its notes and warnings."""
        library = self.library_of(top)
        while True:
            try:
                self._analyse(folder, library, top)
                break
            except ToolFailedError as error:
                if not self.rewrite(error.log):
                    where = f"paths start at {self.project.folder}/"
                    raise self._error(
                        f"GHDL cannot compile the sources ({where})", error.log
                    ) from None
        options = [f"--work={library}", "--no-formal", "--latches", f"--out={form}"]
        options += [f"-g{name}={value}" for name, value in generics.items()]
        log = ""
        for _ in range(MAX_REWRITES):
            try:
                return self._beside_data(folder, "--synth", *options, top)
            except ToolFailedError as error:
                log = error.log
            if "netlists-memories" in log and "-dm" not in options:
                # It crashed while looking for memories. Without that, arrays are registers.
                options.append("-dm")
            elif not self.rewrite(log):
                break
            try:
                self._analyse(folder, library, top)
            except ToolFailedError:
                break
        if "cannot open file" in log:
            raise self._error(
                "A file that the VHDL reads is not beside the manifest, beside a source or in an "
                "`include` folder",
                log,
            )
        raise self._error(
            "The VHDL compiles, but GHDL cannot make a netlist of it. "
            "GHDL 2.0 refuses some that is right; a newer one may help",
            log,
        )

    def rewrite(self, log: str) -> bool:
        """Work around what `log` complains of. Returns whether any copy changed."""
        changed = rewritten(self.texts, log)
        for copy, text in changed.items():
            # A rewrite keeps every line in its place.
            pairs = zip(self.texts[copy].source.split("\n"), text.source.split("\n"))
            lines = [number for number, (old, new) in enumerate(pairs, 1) if old != new]
            places = [f"{self.names[copy]}:{line}" for line in lines if line - 1 not in lines]
            self.rewritten_places += [each for each in places if each not in self.rewritten_places]
        self.texts.update(changed)
        return bool(changed)

    def simulate(self, folder: Path, bench: str) -> None:
        """Run the entity `checker_bench` of the VHDL `bench`."""
        self.texts["bench.vhd"], self.libraries["bench.vhd"] = Text(bench), "work"
        if "is not bound" in self._analyse(folder, "work", "checker_bench"):
            raise ToolFailedError("GHDL cannot simulate the parts that are written in Verilog.")
        arguments = ("checker_bench", "--ieee-asserts=disable")
        # What writes files must not run among the user's own.
        if re.search(r"(?i)write_mode|append_mode|\bis\s+out\b", "".join(self._sources.values())):
            self._run(folder, folder, "-r", *arguments)
        else:
            self._beside_data(folder, "-r", *arguments)

    def with_real_names(self, text: str) -> str:
        return re.sub(r"source\d+\.vhd", lambda copy: self.names.get(copy[0], copy[0]), text)

    def _run(self, folder: Path, inside: Path, command: str, *arguments: str | Path) -> str:
        libraries = (f"--workdir={folder}", f"-P{folder}")
        line = [self.program, command, self._standard, *_OPTIONS, *libraries, *arguments]
        try:
            return run_tool(line, inside, TIMEOUT_S).replace(f"{folder}/", "")
        except ToolFailedError as error:
            raise ToolFailedError(str(error), error.log.replace(f"{folder}/", "")) from None

    def _beside_data(self, folder: Path, command: str, *arguments: str) -> str:
        """GHDL opens a table's file from the folder that it runs in, so try each that may fit."""
        beside = (posixpath.dirname(name) for name in self.names.values())
        names = dict.fromkeys(["", *beside, *self.project.include])
        places = [self.project.folder / name for name in names] if self.may_read_files else [folder]
        for place in places[:-1]:
            try:
                return self._run(folder, place, command, *arguments)
            except ToolFailedError as error:
                if "cannot open file" not in error.log:
                    raise
        return self._run(folder, places[-1], command, *arguments)

    def _analyse(self, folder: Path, library: str, top: str) -> str:
        """Analyse the sources in the order that they need, by the standard that fits."""
        for copy, text in self.texts.items():
            (folder / copy).write_text(text.source)
        logs = []
        for standard in _STANDARDS:
            self._standard = standard
            for stale in folder.glob("*.cf"):
                stale.unlink()
            try:
                for name in dict.fromkeys(self.libraries.values()):
                    self._import(folder, name)
                return self._run(folder, folder, "-m", f"--work={library}", top)
            except ToolFailedError as error:
                logs.append(error.log)
        raise ToolFailedError("", min(logs, key=lambda log: len(_faults(log))))

    def _import(self, folder: Path, library: str) -> None:
        copies = [copy for copy in self.texts if self.libraries[copy] == library]
        try:
            self._run(folder, folder, "-i", f"--work={library}", *(folder / c for c in copies))
        except ToolFailedError as error:
            # A pattern often takes in a file that is no part of the design, and does not parse.
            kept = [copy for copy in copies if f"{copy}:" not in error.log or self._is_used(copy)]
            with suppress(ToolFailedError):
                self._run(folder, folder, "-i", f"--work={library}", *(folder / c for c in kept))
                return
            raise

    def _is_used(self, copy: str) -> bool:
        text = self.texts[copy]
        names = {*text.units(), *text.bodies()}
        others = (other for name, other in self.texts.items() if name != copy)
        return (
            not names
            or self.project.top.lower() in names
            or any(other.first(rf"\b({'|'.join(names)})\b") for other in others)
        )

    def _unlisted_as_work(self, text: Text, units: set[str]) -> Text:
        """A library that the manifest does not list is another name for `work`.

        A package of it that is not among the sources is left out, so it matters only if used.
        """
        clauses = [re.findall(r"\w+", each[1]) for each in text.find(r"\blibrary\s+([^;]*);")]
        known = {"ieee", "std", "work", *self.libraries.values()}
        present = {*units, "all"}
        edits = []
        for name in {name for clause in clauses for name in clause} - known:
            for use in text.find(rf"\buse\s+{name}\s*\.\s*(\w+)[^;,]*;"):
                if use[1] not in present:
                    edits.append((*use.span(), ""))
            for clause in text.find(rf"\blibrary\s[^;]*?\b({name})\b"):
                edits.append((*clause.span(1), "work"))
            for prefix in text.find(rf"(?<![\w.])({name})\s*\.\s*(\w+)"):
                if prefix[2] in present:
                    edits.append((*prefix.span(1), "work"))
        return text.edited(edits) if edits else text

    def _error(self, heading: str, log: str) -> ToolFailedError:
        shown = self.with_real_names("\n".join((_faults(log) or log.splitlines())[:8]))
        return ToolFailedError(f"{self.project.path}: {heading}:\n{shown}", log)


def generic_value(value: int | bool | str) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _faults(log: str) -> list[str]:
    pattern = r"(?m)^(?:\S.*:\d+:(?:error:)? |raised |\S*ghdl\S*:).*"
    return list(dict.fromkeys(re.findall(pattern, log)))
