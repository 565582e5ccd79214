def compute_cost(X, y, theta):
    return ((X @ theta - y) ** 2.0).mean()
