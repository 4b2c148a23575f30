"""Running a VHDL core itself in GHDL's simulator, to compare its conversion with."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from boards.hdl.files import Files, project_of
from boards.hdl.vhdl.ghdl import Ghdl, generic_value
from boards.tools.run import ToolFailedError
from crypto_fpga.external.user_core import UserCore


def simulate_original(user: UserCore, cycles: Sequence[Mapping[str, int]]) -> list[dict[str, str]]:
    """Run the VHDL itself, with the value of each input but the clock in each cycle.

    Returns each output's bits just before each rising edge, with U or X where unknown.
    """
    hdl = user.hdl
    inputs = [port for port in hdl.inputs if port != user.wiring.clock]
    rows = ("".join(f"{at[port]:0{hdl.inputs[port]}b}" for port in inputs) for at in cycles)
    ghdl = Ghdl(Files(project_of(user.manifest)))
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "stimulus").write_text("".join(f"{row}\n" for row in rows))
        ghdl.simulate(folder, _bench(user, ghdl, inputs, folder))
        response = (folder / "response").read_text().splitlines()
    return [dict(zip(hdl.outputs, line.split())) for line in response]


def _bench(user: UserCore, ghdl: Ghdl, inputs: list[str], folder: Path) -> str:
    manifest, hdl, clock = user.manifest, user.hdl, user.wiring.clock
    home, library = ghdl.home_of(manifest.top), ghdl.library_of(manifest.top)
    if home is None:
        raise ToolFailedError("GHDL cannot simulate a top that is written in Verilog.")
    source = ghdl.texts[home]
    types = source.interface(manifest.top, "port")
    arithmetic = "std_logic_arith" if "std_logic_arith" in source.code else "numeric_std"
    signals, ports = [], []
    for port, width in (hdl.inputs | hdl.outputs).items():
        signals.append(
            f"signal s_{port} : std_logic_vector({width - 1} downto 0) := (others => '0');"
        )
        kind = re.sub(r"^(in|out|buffer)\b", "", types.get(port.lower(), "")).strip()
        vector = re.match(r"(un)?signed|std_ulogic_vector", kind)
        if width == 1 and "(" not in kind:
            ports.append(f"{port} => s_{port}(0)")
        elif vector is None:
            ports.append(f"{port} => s_{port}")
        elif port in hdl.outputs:
            ports.append(f"std_logic_vector({port}) => s_{port}")
        else:
            ports.append(f"{port} => {vector[0]}(s_{port})")
    generics = ", ".join(
        f'{name} => "{value}"' if isinstance(value, str) else f"{name} => {generic_value(value)}"
        for name, value in manifest.parameters.items()
    )
    return f"""
library ieee, {library};
use ieee.std_logic_1164.all;
use ieee.{arithmetic}.all;
use std.textio.all;
entity checker_bench is end;
architecture replay of checker_bench is
{" ".join(signals)}
begin
core : entity {library}.{manifest.top} {f"generic map ({generics})" if generics else ""}
  port map ({", ".join(ports)});
process
  file stimulus : text open read_mode is "{folder}/stimulus";
  file response : text open write_mode is "{folder}/response";
  variable given, seen : line;
  procedure take(signal value : out std_logic_vector) is
    variable bits : bit_vector(value'range);
  begin
    read(given, bits);
    value <= to_stdlogicvector(bits);
  end;
  procedure show(value : std_logic_vector) is
  begin
    for i in value'range loop
      write(seen, std_logic'image(value(i))(2));
    end loop;
    write(seen, ' ');
  end;
begin
  while not endfile(stimulus) loop
    readline(stimulus, given);
    s_{clock} <= "0";
    {" ".join(f"take(s_{port});" for port in inputs)}
    wait for 50 ns;
    {" ".join(f"show(s_{port});" for port in hdl.outputs)}
    writeline(response, seen);
    s_{clock} <= "1";
    wait for 50 ns;
  end loop;
  wait;
end process;
end;
"""
