"""A user's own hash calls, from a CSV file."""

from collections import Counter
from pathlib import Path
from unicodedata import normalize

from crypto_fpga.catalog import algorithms
from crypto_fpga.external.keys import plain
from crypto_fpga.message import MAX_OUTPUT_BYTES
from host.studies.sheet import SheetLayout, read_sheet
from host.studies.workloads.calls import Calls, CallShape
from protocol.errors import InputError

MAX_OPERATIONS = 1000
MAX_SHAPES = 10_000
# Of the inputs and outputs of all the shapes, each counted once.
MAX_TOTAL_BYTES = 256 << 20

_LAYOUT = SheetLayout(
    headings={
        "operation": r"operations?|op",
        "algorithm": r"algorithms?|hash|function",
        "input": r"(inputs?|in|message|size|length)(size|length)?(in)?@?|@",
        "output": r"(outputs?|out|digest)(size|length)?(in)?@?",
        "count": r"counts?|(#|number)?(of)?calls",
    },
    required=["algorithm", "input"],
    advice="The headings are: operation, algorithm, input bytes, output bytes, count.",
)


def read_calls(path: Path) -> Calls:
    """Only `algorithm` and `input bytes` are required. An output of 0 stands for the default."""
    sheet = read_sheet(path, _LAYOUT)
    if not sheet.columns.keys() >= {"output", "count"}:
        sheet.refuse_other_numbers()
    known = {plain(name): name for name in algorithms()}
    calls: Calls = {}
    spellings: dict[str, str] = {}
    for row in sheet.rows:
        name = sheet.text(row, "algorithm")
        operation = sheet.text(row, "operation") if "operation" in sheet.columns else "all"
        if not (name and operation):
            raise sheet.error(row, f"it names no {'operation' if name else 'algorithm'}.")
        output = sheet.whole(row, "output") if sheet.text(row, "output") else 0
        if output > MAX_OUTPUT_BYTES:
            raise sheet.error(row, f"an output has at most {MAX_OUTPUT_BYTES >> 20} MiB.")
        shape = CallShape(known.get(plain(name), name.lower()), sheet.whole(row, "input"), output)
        if count := sheet.whole(row, "count") if "count" in sheet.columns else 1:
            # Spellings that differ only in case or accents' encoding are one operation.
            operation = spellings.setdefault(normalize("NFKC", operation).casefold(), operation)
            calls.setdefault(operation, Counter())[shape] += count
        if len(calls) > MAX_OPERATIONS:
            raise sheet.error(row, f"a file has at most {MAX_OPERATIONS} operations.")

    shapes = {shape for counts in calls.values() for shape in counts}
    if not 0 < len(shapes) <= MAX_SHAPES:
        raise InputError(f"{path} has {len(shapes)} kinds of call. Give from 1 to {MAX_SHAPES}.")
    if sum(shape.input_bytes + shape.output_bytes for shape in shapes) > MAX_TOTAL_BYTES:
        raise InputError(f"The kinds of call in {path} add up to over {MAX_TOTAL_BYTES >> 20} MiB.")
    return calls
