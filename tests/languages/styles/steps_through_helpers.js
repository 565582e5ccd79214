const minus = (a, b) => a.map((v, i) => v - b[i]);
const times = (a, k) => a.map((v) => v * k);
const apply = (A, v) => A.map((row) => row.reduce((s, a, j) => s + a * v[j], 0));
const turned = (A) => A[0].map((_, j) => A.map((row) => row[j]));

function go(X, y, theta, rate, steps) {
  for (let k = 0; k < steps; k++) {
    theta = minus(theta, times(apply(turned(X), minus(y, apply(X, theta))), rate / y.length));
  }
  return theta;
}
