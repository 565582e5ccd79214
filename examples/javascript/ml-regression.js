// npm install && linreg-spec check --exec 'node driver.js ml-regression.js'
const Regression = require("ml-regression-multivariate-linear");

// X already holds any column of ones.
exports.solve = (X, y) => {
  const { weights } = new Regression(X, y.map((target) => [target]), { intercept: false });
  return { theta: weights.flat() };
};
