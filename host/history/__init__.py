"""What is stored, of every kind alike: choosing from it, repeating it, and baselines."""
