cost <- function(X, y, theta, n) sum((X %*% theta - y)^2) / (2 * n)

cost(cbind(1, mtcars$wt), mtcars$mpg, c(0, 0), 32)
