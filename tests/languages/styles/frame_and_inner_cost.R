gd <- function(df) {
  cost <- function(a, b) sum((a + b * df$x - df$y)^2) / (2 * nrow(df))
  a <- b <- 0
  h <- c()
  for (i in 1:500) {
    e <- a + b * df$x - df$y
    a <- a - 0.01 * mean(e); b <- b - 0.01 * mean(e * df$x)
    h <- c(h, cost(a, b))
  }
  list(intercept = a, slope = b, history = h)
}
