function [theta, J_history] = gradientDescent(X, y, theta, alpha, num_iters)
  % Take num_iters steps on one feature, and record the cost after each. X is [ones, x].
  m = length(y);
  x = X(:, 2);
  J_history = zeros(num_iters, 1);
  for iter = 1:num_iters
    errors = theta(1) + theta(2) * x - y;
    theta(1) = theta(1) - alpha * sum(errors) / m;
    theta(2) = theta(2) - alpha * sum(errors .* x) / m;
    J_history(iter) = computeCost(X, y, theta);
    if ~isfinite(J_history(iter))
      error('descent diverged at alpha = %g', alpha);
    end
  end
end
