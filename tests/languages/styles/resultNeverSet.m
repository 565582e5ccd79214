function [J, spare] = resultNeverSet(X, y, theta)
  J = sumsq(X * theta - y) / (2 * rows(X));
end
