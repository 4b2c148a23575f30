-- CubeHash's state and round.
library ieee;
use ieee.std_logic_1164.all;
use ieee.numeric_std.all;

package cubehash_pkg is
  subtype word_type is unsigned(31 downto 0);
  type state_type is array (0 to 31) of word_type;

  -- The parameters 32, 32 and 16, after 160 rounds.
  constant IV : state_type := (
    x"ea2bd4b4", x"ccd6f29f", x"63117e71", x"35481eae",
    x"22512d5b", x"e5d94e63", x"7e624131", x"f4cc12be",
    x"c2d0b696", x"42af2070", x"d0720c35", x"3361da8c",
    x"28cceca4", x"8ef8ad83", x"4680ac00", x"40e5fbab",
    x"d89041c3", x"6107fbd5", x"6c859d41", x"f0b26679",
    x"09392549", x"5fa25603", x"65c892fd", x"93cb6285",
    x"2af2b5ae", x"9e4b4e60", x"774abfdd", x"85254725",
    x"15815aeb", x"4ab6aad6", x"9cdaf8af", x"d6032c0a"
  );

  function round(state : state_type) return state_type;
  -- Xor a word into the first of the block's eight, and move it to their end.
  function turn(state : state_type; word : word_type) return state_type;
end;

package body cubehash_pkg is
  -- The index i with the bit of the value `bit_value` flipped.
  function partner(i, bit_value : natural) return natural is
  begin
    return i + bit_value - 2 * bit_value * ((i / bit_value) mod 2);
  end;

  function half_round(state : state_type; rotation, low_swap, high_swap : natural)
    return state_type is
    variable sum    : word_type;
    variable result : state_type;
  begin
    for i in 0 to 15 loop
      sum := state(16 + i) + state(i);
      result(i) := rotate_left(state(partner(i, low_swap)), rotation) xor sum;
      result(16 + partner(i, high_swap)) := sum;
    end loop;
    return result;
  end;

  function round(state : state_type) return state_type is
  begin
    return half_round(half_round(state, 7, 8, 2), 11, 4, 1);
  end;

  function turn(state : state_type; word : word_type) return state_type is
    variable result : state_type := state;
  begin
    result(0 to 6) := state(1 to 7);
    result(7) := state(0) xor word;
    return result;
  end;
end;
