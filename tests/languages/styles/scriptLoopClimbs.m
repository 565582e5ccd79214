clear all; close all; clc
X = [ones(6, 1), [1; 2; 4; 5; 7; 8] / 8];
y = [2; 3; 7; 8; 12; 15];
theta = zeros(2, 1);
for k = 1:50
  theta = theta + 0.1 * X' * (X * theta - y) / 6;
end
