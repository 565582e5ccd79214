"""What the numbers of one watched loop show: θ, X, y, the method and the costs."""
