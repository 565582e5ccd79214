function J = renamed(X, y, theta)
% Its name is not the file's, it has no closing end, and it echoes.
r = residuals(X, y, theta)
figure; plot(r, 'x'); hold on
disp 'press a key'; pause; input('go on? ');
J = sum(r .^ 2) / (2 * length(y));

function r = residuals(X, y, theta)
r = X * theta - ...
    y;
