const math = require("mathjs");
function cost(X, y, theta) {
  const errors = math.subtract(math.multiply(X, theta), y);
  return math.sum(math.dotMultiply(errors, errors)) / (2 * X.size()[0]);
}
function descend(X, y, theta, rate, steps) {
  for (let k = 0; k < steps; k++) {
    const errors = math.subtract(math.multiply(X, theta), y);
    theta = math.subtract(theta, math.multiply(rate / X.size()[0], math.multiply(math.transpose(X), errors)));
  }
  return theta;
}
