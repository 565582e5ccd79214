descend <- function(X, y, theta, alpha, steps) {
  for (k in 1:steps) theta <- theta - alpha * t(X) %*% (X %*% theta - y) / nrow(X)
  theta
}
print(descend(cbind(1, cars$speed), cars$dist, c(0, 0), 0.1, 100))
