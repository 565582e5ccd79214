descend <- function(form, data, step.size = 0.01, steps = 100) {
  X <- model.matrix(form, data)
  y <- model.response(model.frame(form, data))
  beta.hat <- rep(0, ncol(X))
  for (k in seq_len(steps)) beta.hat <- beta.hat + step.size * t(X) %*% (X %*% beta.hat - y) / nrow(X)
  list(coefficients = beta.hat)
}
