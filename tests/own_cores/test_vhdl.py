"""GHDL's conversion is checked, and never blamed on the core."""

import re

import pytest

from boards.hdl.vhdl import verilog

# The checksum as a block core. `abc` does not reach its `when others`.
CHECKSUM = """
library ieee; use ieee.std_logic_1164.all; use ieee.numeric_std.all;
entity timed is port (
  clk, rst, start : in std_logic;
  data : in std_logic_vector(63 downto 0);
  ready : out std_logic;
  digest : out std_logic_vector(31 downto 0));
end;
architecture rtl of timed is
  signal total : unsigned(31 downto 0);
  signal first : unsigned(15 downto 0);
begin
  ready <= '1';
  digest <= std_logic_vector(total);
  with data(63 downto 48) select first <=
    x"0000" when x"0000", x"6162" when x"6162", unsigned(data(63 downto 48)) when others;
  process (clk)
    variable sum : unsigned(31 downto 0);
  begin
    if rising_edge(clk) then
      sum := shift_left(total, 5) + total + first;
      for i in 2 downto 0 loop
        sum := shift_left(sum, 5) + sum + unsigned(data(16 * i + 15 downto 16 * i));
      end loop;
      if rst = '1' then total <= x"00000001"; elsif start = '1' then total <= sum; end if;
    end if;
  end process;
end;
"""


@pytest.fixture
def vhdl_core(timed):
    (timed.folder / "timed.vhd").write_text(CHECKSUM)
    timed.manifest.write_text(
        'algorithm = "checksum.py"\ninterface = "block"\ntop = "timed"\nsources = ["timed.vhd"]\n'
        'ports = { block = "data" }'
    )
    return timed


@pytest.mark.parametrize("command", [["verify"], ["hash", "--text", "abc"]])
def test_faulty_conversion_gives_no_figure_and_is_not_blamed_on_the_core(
    cli, vhdl_core, monkeypatch, command
):
    """The conversion is spoilt so that it is still right for `abc`."""
    sound = verilog._Writer._process
    monkeypatch.setattr(
        verilog._Writer,
        "_process",
        lambda *given: (re.sub(r"(default:.*=).*", r"\1 0;", line) for line in sound(*given)),
    )
    # The spoilt conversion must not be cached for the sound source.
    vhdl_core.edit("timed.vhd", "begin\n  ready", "begin -- spoilt\n  ready")
    outcome = cli(command[0], vhdl_core.manifest, *command[1:])
    assert outcome.status == 4
    assert "says nothing against your core" in outcome.err
    assert "`digest` is" in outcome.err
    assert outcome.out == ""


def test_fault_of_the_vhdl_itself_is_confirmed_and_gives_no_figure(cli, vhdl_core):
    vhdl_core.edit("timed.vhd", "unsigned(data(63 downto 48)) when others", 'x"0000" when others')
    outcome = cli("hash", vhdl_core.manifest, "--text", "abc")
    assert outcome.status == 1
    assert "No figures until the vectors pass" in outcome.err
    assert "the VHDL itself behaves like its conversion" in outcome.err


def test_vhdl_error_shows_the_users_file_and_line(cli, vhdl_core):
    vhdl_core.edit("timed.vhd", "total + first", "total + frist")
    outcome = cli("verify", vhdl_core.manifest)
    assert outcome.status == 4
    assert f"timed.vhd:{vhdl_core.line_of('timed.vhd', 'frist')}:" in outcome.err


def test_component_without_an_entity_is_named_with_its_place(cli, vhdl_core):
    declaration = "component sbox port (x : in std_logic; y : out std_logic); end component;"
    vhdl_core.edit(
        "timed.vhd",
        "begin\n  ready <= '1';",
        f"{declaration} begin\n u : sbox port map (rst, ready);",
    )
    outcome = cli("verify", vhdl_core.manifest)
    assert outcome.status == 2
    assert f"timed.vhd:{vhdl_core.line_of('timed.vhd', 'u : sbox')}: `u` is" in outcome.err
    assert "component sbox, but no source has an entity" in outcome.err


POWER = "total + first + 2 ** to_integer(total(1 downto 0) and not total(1 downto 0)) - 1"


def test_rewritten_vhdl_is_named_and_checked_against_the_original(cli, vhdl_core):
    vhdl_core.edit("timed.vhd", "total + first", POWER)
    outcome = cli("verify", vhdl_core.manifest)
    assert outcome.status == 0
    assert (
        f"rewritten for GHDL at timed.vhd:{vhdl_core.line_of('timed.vhd', POWER)}." in outcome.out
    )
    assert "the original gives the same outputs" in outcome.out
