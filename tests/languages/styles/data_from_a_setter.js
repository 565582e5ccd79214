class Line {
  #w = 0;
  #b = 0;
  setData(xs, ys) { this.xs = xs; this.ys = ys; }
  train(rate, steps, onStep) {
    for (let k = 0; k < steps; k++) {
      const errors = this.xs.map((x, i) => this.#w * x + this.#b - this.ys[i]);
      this.#w -= (rate * errors.reduce((sum, e, i) => sum + e * this.xs[i], 0)) / errors.length;
      this.#b -= (rate * errors.reduce((sum, e) => sum + e, 0)) / errors.length;
      onStep(k);
    }
  }
}
