#!/usr/bin/env bash
# Installs the programs that pip cannot. `demo` needs the simulator; `test` needs every tool.
set -euo pipefail

missing=()
need() { # PACKAGE COMMAND...: the package is missing if the command fails.
  local package=$1
  shift
  "$@" >/dev/null 2>&1 || missing+=("$package")
}
has_library() { PATH="$PATH:/sbin" ldconfig -p | grep "$1"; }

need python3-venv "${PYTHON:-python3}" -c "import ensurepip"
need g++ command -v c++
need verilator command -v verilator
if [ "$1" = test ]; then
  need git command -v git
  need iverilog command -v iverilog
  need ghdl command -v ghdl
  need openfpgaloader command -v openFPGALoader
  need tcl command -v tclsh
  need opensta command -v sta
  need qflow-tech-osu018 test -d /usr/share/qflow/tech/osu018
  need texlive-latex-recommended kpsewhich booktabs.sty
  need libusb-1.0-0 has_library libusb-1.0.so
  # Qt loads these even when it draws off screen.
  need libegl1 has_library libEGL.so.1
  need libgl1 has_library libGL.so.1
  need libglib2.0-0 has_library libglib-2.0.so
  need libxkbcommon0 has_library libxkbcommon.so
  need libdbus-1-3 has_library libdbus-1.so
  need libfontconfig1 has_library libfontconfig.so
  # And these to open a window under X11.
  need libxkbcommon-x11-0 has_library libxkbcommon-x11.so
  need libx11-xcb1 has_library libX11-xcb.so
  for part in cursor0 icccm4 keysyms1 image0 randr0 render-util0 shape0 shm0 sync1 xfixes0 xkb1 util1; do
    need "libxcb-$part" has_library "libxcb-${part%[0-9]}.so"
  done
fi
[ ${#missing[@]} -gt 0 ] || exit 0

if ! command -v apt-get >/dev/null; then
  echo "Install these (Debian's names) with your package manager, then try again: ${missing[*]}" >&2
  exit 4
fi
echo "Installing ${missing[*]}"
as_root=()
[ "$(id -u)" = 0 ] || as_root=(sudo)
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
  apt-get install -y -qq --no-install-recommends "${missing[@]}"
