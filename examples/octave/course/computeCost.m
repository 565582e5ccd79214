function J = computeCost(X, y, theta)
  % Half the mean squared error of the line theta(1) + theta(2) * x. X is [ones, x].
  m = length(y);
  errors = theta(1) + theta(2) * X(:, 2) - y;
  J = sum(errors .^ 2) / (2 * m);
end
