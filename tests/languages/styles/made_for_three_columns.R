descend <- function(X, y, alpha, steps) {
  theta <- matrix(0, nrow = 3)
  for (k in 1:steps) theta <- theta - alpha * t(X) %*% (X %*% theta - y) / nrow(X)
  theta
}
descend(cbind(1, trees$Girth / 20, trees$Height / 80), trees$Volume, 0.1, 50)
