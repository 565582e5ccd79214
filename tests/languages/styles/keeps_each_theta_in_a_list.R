descend <- function(x, y, theta, rate, steps) {
  X <- cbind(1, matrix(x))
  path <- list()
  for (k in 1:steps) {
    theta <- theta - rate * t(X) %*% (X %*% theta - y) / length(y)
    path[[k]] <- theta
  }
  both <- list(path, theta)
  both
}
