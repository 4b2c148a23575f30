"""Runs a Tcl script in an OpenROAD that has only Python, as PyPI's: `tcl_in_python.py SCRIPT`.

There the Tcl commands for the floorplan crash, so the script pauses while Python does their work.
"""

import sys

from openroad import Design, Tech  # type: ignore[import-not-found]

tech = Tech()
design = Design(tech)
tcl = design.evalTclString
tcl("proc initialize_floorplan args {set ::plan $args; yield}; proc make_tracks {} {}")
status = tcl(f"coroutine script catch {{source {sys.argv[1]}}} failure")
if status == "":
    block, floorplan = design.getBlock(), design.getFloorplan()
    die, core = (
        type(block.getDieArea())(*(design.micronToDBU(float(um)) for um in corners.split()))
        for corners in (tcl("dict get $plan -die_area"), tcl("dict get $plan -core_area"))
    )
    floorplan.initFloorplan(die, core, floorplan.findSite(tcl("dict get $plan -site")))
    floorplan.makeTracks()
    status = tcl("script")
tcl("flush stdout")
sys.exit(None if status == "0" else f"Error: {tcl('set failure')}")
