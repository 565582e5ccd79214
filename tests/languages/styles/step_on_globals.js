var sizes = [1, 2, 3], prices = [2, 4, 7];
var count = sizes.length;
let intercept = 0, slope = 0;

function step(rate) {
  let across = 0, along = 0;
  for (let i = 0; i < count; i++) {
    const miss = intercept + slope * sizes[i] - prices[i];
    across += miss;
    along += miss * sizes[i];
  }
  intercept -= (rate * across) / count;
  slope -= (rate * along) / count;
  document.getElementById("slope").textContent = slope;
}

setInterval(() => step(0.01), 10);
