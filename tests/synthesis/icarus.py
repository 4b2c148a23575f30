"""A netlist's changes as Icarus counts them, with the library's models and OpenSTA's delays."""

import re
import subprocess
from itertools import accumulate

import numpy as np

from boards.tools.synthesis.targets import OSU018

# In ns, and far longer than any path.
HALF_PERIOD = 500
PLAIN_FLIP_FLOP = r"udp_dff \((\w+), (\w+), (\w+), 1.B0, 1.B0, NOTIFIER\);"
WRITE_DELAYS = """
read_liberty {library}
read_verilog {netlist}
link_design {top}
create_clock -name clk -period 1000 [get_ports clk]
write_sdf -digits 4 delays.sdf
"""
BENCH = """
module bench;
  reg [{row_bits}:0] rows [0:{last}];
  reg [{row_bits}:0] row = 0;
  reg clk = 0, counts = 0;
  integer cycle, net, changes [0:{size}];
  {body}
  initial begin
    $readmemh("rows.hex", rows);
    for (net = 0; net <= {size}; net = net + 1) changes[net] = 0;
    for (cycle = 0; cycle <= {last}; cycle = cycle + 1) begin
      #{half} counts = cycle >= {first};
      #{half} clk = cycle > 0;
      #0.001 row = rows[cycle];
      #{half} clk = 0;
    end
    #{half} for (net = 0; net <= {size}; net = net + 1) $display("%0d", changes[net]);
  end
endmodule
"""


def changes_in_icarus(meter, run, folder):
    """By net: its changes in the cycles of `run` that count. The clock is ideal."""
    module, (recording, first) = meter.netlist.module, run
    size = len(meter.counter.is_clock)
    body = [f"wire n{net}; always @(n{net}) changes[{net}] += counts;" for net in range(2, size)]
    starts = accumulate(((width + 7) // 8 for width in recording.widths.values()), initial=0)
    for port, start in zip(recording.widths, starts):
        for bit, net in enumerate(
            module["ports"][port]["bits"] if port in recording.inputs else ()
        ):
            body.append(f"assign n{net} = row[{8 * start + bit}];")
    body.append(f"assign n{module['ports']['clk']['bits'][0]} = clk;")

    # Icarus reads an SDF file in quadratic time, so each set of delays gets a module of its own.
    models = OSU018.with_suffix(".v").read_text()
    delays, kinds = _delays(meter, folder), {}
    for number, (name, cell) in enumerate(module["cells"].items()):
        nets = {pin: bits[0] for pin, bits in cell["connections"].items()}
        is_ideal = "Y" in nets and meter.counter.is_clock[nets["Y"]]
        kind = kinds.setdefault((cell["type"], "" if is_ideal else delays[name]), len(kinds))
        pins = (
            f".{pin}({net if isinstance(net, str) else f'n{net}'})" for pin, net in nets.items()
        )
        body.append(f"kind{kind} cell{number}({', '.join(pins)});")
    text = ["`timescale 1ns/100fs"]
    text += re.findall(r"(?ms)^primitive .*?endprimitive", models)
    for (cell, paths), kind in kinds.items():
        logic = re.search(rf"(?s)module {cell} (.*?)specify", models)[1]
        # The library's flip-flop starts unknown, and stays so in a loop that needs no reset.
        logic = re.sub(PLAIN_FLIP_FLOP, r"reg \1 = 0; always @(posedge \3) \1 <= \2;", logic)
        text.append(f"module kind{kind} {logic} specify {paths} endspecify endmodule")

    rows = np.frombuffer(recording.rows[:], np.uint8).reshape(recording.cycles, -1)
    (folder / "rows.hex").write_text("\n".join(bytes(row[::-1]).hex() for row in rows))
    sizes = {"row_bits": 8 * recording.row_bytes - 1, "last": len(rows) - 1, "size": size - 1}
    text.append(BENCH.format(body="\n".join(body), first=first, half=HALF_PERIOD, **sizes))
    (folder / "bench.v").write_text("\n".join(text))
    _run(folder, "iverilog", "-g2012", "-gspecify", "-s", "bench", "bench.v")
    return np.array(_run(folder, "vvp", "a.out").split()[-size:], float)


def _delays(meter, folder):
    """For each cell, its paths as a `specify` block has them."""
    netlist = meter.netlist
    script = WRITE_DELAYS.format(
        library=OSU018, netlist=netlist.folder / "netlist.v", top=netlist.top
    )
    (folder / "delays.tcl").write_text(script)
    _run(folder, "sta", "-no_splash", "-no_init", "-exit", "delays.tcl")
    found = {}
    for name, text in re.findall(
        r"(?s)\(INSTANCE (\S+)\)(.*?)\n \)", (folder / "delays.sdf").read_text()
    ):
        paths = {}
        for source, output, rest in re.findall(r"IOPATH (\w+) (\w+) (.*)", text):
            values = re.findall(r":([\d.]+)\)", rest)
            paths[source, output] = f"({source} => {output}) = ({values[0]}, {values[-1]});"
        found[name.replace("\\", "")] = " ".join(paths.values())
    return found


def _run(folder, *command):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=600)
    assert not done.returncode, done.stderr
    return done.stdout
