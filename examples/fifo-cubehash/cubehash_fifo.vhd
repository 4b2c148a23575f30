-- CubeHash16/32-256 behind GMU's FIFO ports, one round a cycle. Words are little-endian.
-- A segment starts with its padded length in bits, with bit 0 set on the last segment. That one
-- also has its length before padding, which CubeHash does not need.
library ieee;
use ieee.std_logic_1164.all;
use ieee.numeric_std.all;
use work.cubehash_pkg.all;

entity cubehash_fifo is
  generic (rounds : positive := 16);
  port (
    clk, rst  : in  std_logic;
    din       : in  std_logic_vector(31 downto 0);
    src_ready : in  std_logic;  -- Low when there is a word to read.
    src_read  : out std_logic;
    dout      : out std_logic_vector(31 downto 0);
    dst_ready : in  std_logic;  -- Low when there is room to write.
    dst_write : out std_logic
  );
end;

architecture rtl of cubehash_fifo is
  type step_type is (header, unpadded_length, absorb, mix, finalise, output);
  signal step          : step_type;
  signal x             : state_type;
  signal blocks_left   : unsigned(23 downto 0);
  signal last_segment  : std_logic;
  signal count         : natural range 0 to 10 * rounds;
  signal reads, writes : std_logic;
begin
  with step select reads <= not src_ready when header | unpadded_length | absorb, '0' when others;
  writes    <= not dst_ready when step = output else '0';
  src_read  <= reads;
  dst_write <= writes;
  dout      <= std_logic_vector(x(0));

  process (clk)
    variable mixed : state_type;
  begin
    if rising_edge(clk) then
      mixed := round(x);
      case step is
        when header =>
          blocks_left  <= unsigned(din(31 downto 8));
          last_segment <= din(0);
          count        <= 0;
          if reads = '1' and din(0) = '1' then
            step <= unpadded_length;
          elsif reads = '1' then
            step <= absorb;
          end if;
        when unpadded_length =>
          if reads = '1' then
            step <= absorb;
          end if;
        when absorb =>
          if reads = '1' then
            x     <= turn(x, unsigned(din));
            count <= count + 1;
            if count = 7 then
              blocks_left <= blocks_left - 1;
              count       <= 0;
              step        <= mix;
            end if;
          end if;
        when mix =>
          x     <= mixed;
          count <= count + 1;
          if count = rounds - 1 then
            count <= 0;
            if blocks_left /= 0 then
              step <= absorb;
            elsif last_segment = '0' then
              step <= header;
            else
              x(31)(0) <= not mixed(31)(0);
              step     <= finalise;
            end if;
          end if;
        when finalise =>
          x     <= mixed;
          count <= count + 1;
          if count = 10 * rounds - 1 then
            count <= 0;
            step  <= output;
          end if;
        when output =>
          if writes = '1' then
            x     <= turn(x, (others => '0'));
            count <= count + 1;
          end if;
      end case;
      if rst = '1' or (writes = '1' and count = 7) then
        x    <= IV;
        step <= header;
      end if;
    end if;
  end process;
end;
