function gradient = sumsDownColumns(X, y, theta)
  gradient = sum((X * theta - y) .* X)' / length(X);
end
