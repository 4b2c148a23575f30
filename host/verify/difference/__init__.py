"""Where a wrong digest begins: the model's state after each step, looked for in the core."""
