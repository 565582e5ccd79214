const xs = [1, 2, 4, 5], ys = [2, 3, 7, 8];
const pen = document.getElementById("plot").getContext("2d");
let w = 0, b = 0, rate = 0.01;
function draw() { pen.moveTo(0, b); pen.lineTo(400, w * 400 + b); }
document.getElementById("step").addEventListener("click", () => {
  let dw = 0, db = 0;
  for (let i = 0; i < xs.length; i++) { dw += (w * xs[i] + b - ys[i]) * xs[i]; db += w * xs[i] + b - ys[i]; }
  w -= (rate * dw) / xs.length;
  b -= (rate * db) / xs.length;
  draw();
});
