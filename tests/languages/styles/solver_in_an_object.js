function statistics() {
  const stat = {};
  stat.mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
  stat.fit = function (xs, ys) {
    const mx = stat.mean(xs), my = stat.mean(ys);
    const spread = stat.mean(xs.map((x) => (x - mx) ** 2));
    const slope = stat.mean(xs.map((x, i) => (x - mx) * (ys[i] - my))) / spread;
    return { slope, intercept: my - slope * mx };
  };
  return stat;
}
