def gradient_descent(X, y, theta, alpha, num_iters):
    for _ in range(num_iters):
        theta = theta + alpha * X.T @ (X @ theta - y) / len(y)
    return theta
