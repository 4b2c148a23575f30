"""What a family's `attack.py` is written in: its contract, words of many traces, and filters."""
