"""What gateware and host agree on: link signals, USB frames, commands and the descriptor."""
