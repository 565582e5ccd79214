function [theta, J_history] = gradientDescentMulti(X, y, theta, alpha, num_iters)
  % Take num_iters steps on any number of features, and record the cost after each.
  m = length(y);
  J_history = zeros(num_iters, 1);
  for iter = 1:num_iters
    theta = theta - alpha * X' * (X * theta - y) / m;
    J_history(iter) = computeCostMulti(X, y, theta);
    if ~isfinite(J_history(iter))
      error('descent diverged at alpha = %g', alpha);
    end
  end
end
