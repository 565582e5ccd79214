import fs from 'fs';
export default class LinearRegression {
  constructor(learningRate = 0.01, iterations = 1000) { this.learningRate = learningRate; this.iterations = iterations; this.weights = null; this.bias = 0; }
  fit(X, y) {
    const n = X.length; this.weights = new Array(X[0].length).fill(0);
    for (let it = 0; it < this.iterations; it++) {
      const errors = this.predict(X).map((p, i) => p - y[i]);
      this.weights = this.weights.map((w, j) => w - this.learningRate * errors.reduce((s, e, i) => s + e * X[i][j], 0) / n);
      this.bias -= this.learningRate * errors.reduce((a, b) => a + b, 0) / n;
    }
  }
  predict(X) { return X.map(row => row.reduce((s, v, j) => s + v * this.weights[j], this.bias)); }
}
