"""From a board and a core to bitstreams or vendor projects."""
