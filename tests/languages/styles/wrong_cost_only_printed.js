function train(x, y, rate, steps) {
  let w = 0, b = 0;
  for (let k = 0; k < steps; k++) {
    const errors = x.map((v, i) => w * v + b - y[i]);
    w -= (rate * errors.reduce((s, e, i) => s + e * x[i], 0)) / x.length;
    b -= (rate * errors.reduce((s, e) => s + e, 0)) / x.length;
    const cost = errors.reduce((s, e) => s + e, 0) ** 2 / x.length;
    console.log(cost);
  }
  return { w, b };
}
