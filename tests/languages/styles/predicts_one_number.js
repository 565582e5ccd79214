const predict = (x, slope, intercept) => slope * x + intercept;
