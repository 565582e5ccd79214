descend <- function(X, y, theta, alpha, steps) {
  for (k in 1:steps) theta <- theta - alpha * t(X) %*% (X %*% theta - y) / nrow(X)
  theta
}
houses <- read.csv("C:/Users/ann/houses.csv")
descend(cbind(1, houses$area), houses$price, c(0, 0), 0.1, 100)
