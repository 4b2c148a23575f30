"""The desktop program. `worker.py` and `tasks.py` run in child processes, and import no Qt."""
