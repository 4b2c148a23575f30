"""What all measurements share: the store, their contract, names, tables and figures."""
