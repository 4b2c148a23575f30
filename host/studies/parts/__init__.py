"""The tables and figures of cycles."""
