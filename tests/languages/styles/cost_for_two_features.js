function cost(X, y, t) { let s = 0; for (let i = 0; i < y.length; i++) s += (t[0] + t[1]*X[i][1] + t[2]*X[i][2] - y[i]) ** 2; return s / (2*y.length) }
