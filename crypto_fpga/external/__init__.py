"""Users' own cores and algorithms, described by a `core.toml` (docs/manifest.md)."""
