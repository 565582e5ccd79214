function w = placeForAnIntercept(X, y, alpha, iterations)
  w = zeros(columns(X) + 1, 1);
  for k = 1:iterations
    w(2:end) -= alpha * X' * (X * w(2:end) - y) / rows(X);
  end
end
