function J = computeCostMulti(X, y, theta)
  % Half the mean squared error, for any number of features.
  m = length(y);
  errors = X * theta - y;
  J = (errors' * errors) / (2 * m);
end
