let w = 0; const xs=[1,2], ys=[2,4];
function cost(X, y, t) { return X.reduce((s, r, i) => s + (r.reduce((a, v, j) => a + v*t[j], 0) - y[i])**2, 0) / y.length }
setInterval(() => { const g = xs.reduce((s, x, i) => s + (ys[i] - w*x)*x, 0); w = w - 0.1 * g; }, 10)
