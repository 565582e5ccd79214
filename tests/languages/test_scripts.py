"""A script is judged on its own run only if that is the run that its author would get."""

import pytest

from tests.languages.test_files import check

TRAINERS = {
    ".R": """descend <- function(X, y, theta, rate, steps) {
  for (k in 1:steps) theta <- theta - rate * t(X) %*% (X %*% theta - y) / nrow(X)
  theta
}
X <- cbind(1, cars$speed)
CHANGE
print(descend(X, cars$dist, c(0, 0), 0.5, 50))
""",
    ".js": """function fit(xs, ys, rate, steps) {
  let w = 0, b = 0;
  for (let k = 0; k < steps; k++) {
    let dw = 0, db = 0;
    xs.forEach((x, i) => {
      const error = w * x + b - ys[i];
      dw += error * x;
      db += error;
    });
    w -= (rate * dw) / xs.length;
    b -= (rate * db) / xs.length;
  }
  return { w, b };
}
const xs = [10, 20, 40, 50, 70, 80], ys = [2, 3, 7, 8, 12, 15], settings = { rate: 0.5 };
CHANGE
console.log(fit(xs, ys, settings.rate, 50));
""",
    ".m": """X = [ones(6, 1), [10; 20; 40; 50; 70; 80]];
function theta = descend(X, y, theta, rate, steps)
  for k = 1:steps
    theta = theta - rate * X' * (X * theta - y) / rows(X);
  end
end
CHANGE
theta = descend(X, [2; 3; 7; 8; 12; 15], zeros(2, 1), 0.5, 50);
""",
}
SHRINKING = {".R": "X[, 2] <- X[, 2] / 25", ".m": "X(:, 2) = X(:, 2) / 80;"}


def script(folder, suffix, change):
    (path := folder / f"train{suffix}").write_text(TRAINERS[suffix].replace("CHANGE", change))
    return path


@pytest.mark.parametrize("suffix", TRAINERS)
def test_a_rate_too_large_for_its_own_data_fails(suffix, tmp_path):
    report = check(script(tmp_path, suffix, ""))
    assert report.verdict == "fails" and "the rate 0.5 is above" in report.summary, report.summary


@pytest.mark.parametrize(
    ("suffix", "change"),
    [
        *SHRINKING.items(),
        (".R", 'assign("X", X / 25)'),
        (".R", 'source("shrink.R")'),
        (".R", "X <- X / as.numeric(readline())"),
        (".m", "shrink;"),
        (".m", 'eval("X = X / 80;");'),
        (".js", "for (const all of [xs]) all.forEach((x, i) => { all[i] = x / 80; });"),
        (".js", "Object.assign(settings, { rate: 1e-4 });"),
        (".js", 'require("absent").shrink(xs);'),
    ],
)
def test_no_change_to_its_data_is_passed_over(suffix, change, tmp_path):
    (tmp_path / f"shrink{suffix}").write_text(SHRINKING.get(suffix, ""))
    report = check(script(tmp_path, suffix, change))
    assert report.conforms, report.summary


@pytest.mark.parametrize(("suffix", "ending"), [(".R", "quit()"), (".m", "exit(1);")])
def test_what_the_training_does_not_need_is_not_run(suffix, ending, tmp_path):
    assert "the rate 0.5 is above" in check(script(tmp_path, suffix, ending)).summary


@pytest.mark.parametrize(
    ("term", "verdict"), [("thetas", "fails"), ("weights(theta)", "not checked")]
)
def test_in_octave_an_unset_variable_is_a_fault_and_a_missing_function_is_none(
    term, verdict, tmp_path
):
    text = f"function J = computeCost(X, y, theta)\n  J = mean((X * {term} - y) .^ 2) / 2;\nend\n"
    (path := tmp_path / "computeCost.m").write_text(text)
    assert check(path).verdict == verdict
