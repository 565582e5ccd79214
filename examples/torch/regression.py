"""Linear regression by gradient descent in PyTorch, with autograd and in float32."""

import torch


def predict(X, w, b):
    return X @ w + b


def mse_loss(predictions, targets):
    return torch.mean((predictions - targets) ** 2)


def train(X, y, lr=0.1, epochs=200):
    w = torch.zeros(X.shape[1], requires_grad=True)
    b = torch.zeros(1, requires_grad=True)
    optimizer = torch.optim.SGD([w, b], lr=lr)
    losses = []
    for _ in range(epochs):
        optimizer.zero_grad()
        loss = mse_loss(predict(X, w, b), y)
        if not loss.isfinite():
            raise ArithmeticError(f"descent diverged at lr={lr}")
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    return w.detach(), b.detach(), losses


if __name__ == "__main__":
    X = torch.randn(100, 2)
    y = X @ torch.tensor([2.0, -3.0]) + 5
    w, b, losses = train(X, y)
    print(f"w = {w}, b = {b}, loss = {losses[-1]:.2g}")
