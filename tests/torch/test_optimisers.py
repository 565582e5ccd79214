"""A loop over each of PyTorch's optimisers conforms, under its own name."""

import pytest

from linreg_spec import check

pytest.importorskip("torch")

OPTIMISERS = {
    "SGD(P, lr=0.05, momentum=0.9)": "heavy-ball momentum of 0.9",
    "SGD(P, lr=0.05, momentum=0.8, nesterov=True)": "Nesterov momentum of 0.8",
    "SGD(P, lr=0.05, weight_decay=0.1)": "batch gradient descent, with ridge on every parameter",
    "Adagrad(P, lr=0.1)": "AdaGrad",
    "RMSprop(P, lr=0.01)": "RMSprop",
    "Adam(P, lr=0.05)": "Adam",
}
DATA = """\
import torch
from torch.utils.data import DataLoader, TensorDataset

X = torch.randn(70, 2)
y = X @ torch.tensor([[2.0], [-1.0]]) + 3 + torch.randn(70, 1) / 5
"""
LOOP = """
model = torch.nn.Linear(2, 1)
P = model.parameters()
optimiser = torch.optim.{optimiser}
for epoch in range(30):
    for rows, targets in {batches}:
        optimiser.zero_grad()
        loss = torch.nn.functional.mse_loss(model(rows), targets)
        loss.backward()
        optimiser.step()
"""


def test_each_is_named(tmp_path):
    loops = [LOOP.format(optimiser=one, batches="[(X, y)]") for one in OPTIMISERS]
    (tmp_path / "train.py").write_text(DATA + "".join(loops), encoding="utf-8")
    report = check(tmp_path / "train.py")
    assert report.conforms, report
    named = [bound.conventions["method"] for bound in report.bindings]
    assert [one.partition(" (")[0] for one in named] == list(OPTIMISERS.values())


def test_a_loaders_batches_are_followed(tmp_path):
    loader = "loader = DataLoader(TensorDataset(X, y), batch_size=32, shuffle=True)\n"
    loop = LOOP.format(optimiser="Adam(P, lr=0.05)", batches="loader")
    (tmp_path / "train.py").write_text(DATA + loader + loop, encoding="utf-8")
    report = check(tmp_path / "train.py")
    assert report.summary.startswith("mini-batches of 32, shuffled each epoch, with Adam"), report


@pytest.mark.parametrize(
    ("right", "wrong"),
    [("optimiser.step()", "optimiser.step"), ("model(rows), targets", "model(rows), rows[:, :1]")],
)
def test_a_slip_in_a_loaders_loop_is_never_passed(right, wrong, tmp_path):
    loader = "loader = DataLoader(TensorDataset(X, y), batch_size=32, shuffle=True)\n"
    loop = LOOP.format(optimiser="SGD(P, lr=0.05)", batches="loader").replace(right, wrong)
    (tmp_path / "train.py").write_text(DATA + loader + loop, encoding="utf-8")
    assert not check(tmp_path / "train.py").conforms


@pytest.mark.parametrize(
    ("inside", "prediction"),
    [
        ("b = torch.zeros(1, requires_grad=True)", "x * w + b"),
        ("pass", "x * (w + b) / 2"),
    ],
)
def test_no_trained_parameter_is_left_out_of_theta(tmp_path, inside, prediction):
    (tmp_path / "work.py").write_text(f"""
import torch

x, y = torch.tensor([1.0, 2, 3, 5]), torch.tensor([2.0, 5, 6, 9])
w, b = torch.zeros(1, requires_grad=True), torch.zeros(1, requires_grad=True)
for epoch in range(200):
    {inside}
    optimiser = torch.optim.SGD([w, b], lr=0.01)
    cost = torch.mean(({prediction} - y) ** 2)
    optimiser.zero_grad()
    cost.backward()
    optimiser.step()
""")
    assert not check(tmp_path / "work.py").conforms
