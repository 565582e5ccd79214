function theta = normalEqn(X, y)
  % The least-squares solution, without descent.
  theta = pinv(X' * X) * X' * y;
end
