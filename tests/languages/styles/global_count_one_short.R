flats <- read.csv("flats.csv")
y <- flats$price
m <- length(y) - 1

cost <- function(X, theta) sum((X %*% theta - y)^2) / (2 * m)
