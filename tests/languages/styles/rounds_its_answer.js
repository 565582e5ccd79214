function line(xs, ys) {
  const mean = (a) => a.reduce((s, v) => s + v, 0) / a.length, mx = mean(xs), my = mean(ys);
  const slope = mean(xs.map((x, i) => (x - mx) * (ys[i] - my))) / mean(xs.map((x) => (x - mx) ** 2));
  return { slope: slope.toFixed(2), intercept: (my - slope * mx).toFixed(2) };
}
