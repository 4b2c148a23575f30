"""One folder per family. Each lists its versions in `ALGORITHMS`."""
