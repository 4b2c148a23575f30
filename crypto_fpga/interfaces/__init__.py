"""What stands between a core and the outside: the link, or FIFO ports."""
