function [X_norm, mu, sigma] = featureNormalize(X)
  % Give each column a mean of 0 and a sample deviation of 1. A constant column becomes zeros.
  mu = mean(X, 1);
  sigma = std(X, 0, 1);
  constant = max(X, [], 1) == min(X, [], 1);
  mu(constant) = X(1, constant);
  sigma(constant) = 1;
  X_norm = (X - mu) ./ sigma;
end
