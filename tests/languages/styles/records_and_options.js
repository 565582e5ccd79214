const data = [{x:1,y:2},{x:2,y:4},{x:3,y:6.5}];
function predict(x, m, b) { return m * x + b }
function error(points, m, b) {
  let s = 0;
  points.forEach(p => { s += Math.pow(p.y - predict(p.x, m, b), 2) })
  return s / points.length
}
function train(points, { learningRate = 0.01, epochs = 1000 } = {}) {
  let m = 0, b = 0
  for (let e = 0; e < epochs; e++) {
    let dm = 0, db = 0
    for (const {x, y} of points) { const d = predict(x, m, b) - y; dm += d * x; db += d }
    m -= learningRate * 2 * dm / points.length
    b -= learningRate * 2 * db / points.length
    if (e % 100 === 0) console.log(`epoch ${e} loss ${error(points, m, b)}`)
  }
  return { m, b }
}
console.log(train(data))
