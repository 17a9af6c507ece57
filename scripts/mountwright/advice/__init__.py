"""What to buy, from published rules of thumb. None of their figures is our own measurement."""
