cost <- function(X, y, theta) mean((X %*% theta - y)^2)

for (k in 1:100) theta <- theta + 0.1 * t(X) %*% (X %*% theta - y)
