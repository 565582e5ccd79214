# X has a first column of ones.
cost <- function(X, y, theta) sum((X %*% theta - y)^2) / (2 * nrow(X))

descend <- function(X, y, rate = 0.1, steps = 1000) {
  theta <- rep(0, ncol(X))
  costs <- numeric(steps)
  for (k in seq_len(steps)) {
    theta <- theta - rate * t(X) %*% (X %*% theta - y) / nrow(X)
    costs[k] <- cost(X, y, theta)
    if (!is.finite(costs[k])) stop("descent diverged: lower the rate")
  }
  list(theta = drop(theta), costs = costs)
}

X <- cbind(1, scale(mtcars[, c("wt", "hp")]))
print(descend(X, mtcars$mpg)$theta)
