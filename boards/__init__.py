"""What gateware is built for: the simulated board, real boards and synthesis targets."""
