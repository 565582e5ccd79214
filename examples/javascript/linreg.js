// Linear regression by gradient descent. X is an array of rows and holds any column of ones.
"use strict";

const sum = (values) => values.reduce((total, value) => total + value, 0);
const mean = (values) => sum(values) / values.length;
const dot = (a, b) => sum(a.map((value, i) => value * b[i]));
const columns = (X) => X[0].map((_, j) => X.map((row) => row[j]));
const least = (values) => values.reduce((a, b) => Math.min(a, b));
const greatest = (values) => values.reduce((a, b) => Math.max(a, b));

function model(theta, X) {
  return X.map((row) => dot(row, theta));
}

function residuals(theta, X, y) {
  return model(theta, X).map((prediction, i) => prediction - y[i]);
}

function cost(theta, X, y) {
  const r = residuals(theta, X, y);
  return dot(r, r) / (2 * y.length);
}

function derivative(theta, X, y) {
  const r = residuals(theta, X, y);
  return columns(X).map((column) => dot(column, r) / y.length);
}

function gradientStep(theta, grad, alpha) {
  return theta.map((value, j) => value - alpha * grad[j]);
}

function shouldStop(costBefore, costAfter, threshold) {
  const fall = costBefore - costAfter;
  return fall >= 0 && fall < threshold;
}

function fit(X, y, alpha, threshold, maxIterations) {
  let theta = X[0].map(() => 0);
  let converged = false;
  const costs = [cost(theta, X, y)];
  for (let step = 0; step < maxIterations && !converged; step++) {
    theta = gradientStep(theta, derivative(theta, X, y), alpha);
    costs.push(cost(theta, X, y));
    if (!Number.isFinite(costs.at(-1))) throw new RangeError(`descent diverged at alpha=${alpha}`);
    converged = shouldStop(costs.at(-2), costs.at(-1), threshold);
  }
  return { theta, costs, converged };
}

function rescale(X, statistics) {
  // Compare the values: rounding gives a column of 0.1 a deviation that is not zero.
  const pairs = columns(X).map((x) => (least(x) === greatest(x) ? [x[0], 1] : statistics(x)));
  const [offset, scale] = columns(pairs);
  return { scaled: X.map((row) => row.map((x, j) => (x - offset[j]) / scale[j])), offset, scale };
}

function zscore(X) {
  return rescale(X, (column) => {
    const centre = mean(column);
    return [centre, Math.sqrt(mean(column.map((x) => (x - centre) ** 2)))];
  });
}

function minmax(X) {
  return rescale(X, (column) => [least(column), greatest(column) - least(column)]);
}

module.exports = { model, cost, derivative, gradientStep, shouldStop, fit, zscore, minmax };
