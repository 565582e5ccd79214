const tf = require("@tensorflow/tfjs");
class Regression {
  constructor(features, labels, options) {
    this.features = tf.ones([features.length, 1]).concat(tf.tensor(features), 1);
    this.labels = tf.tensor(labels);
    this.options = Object.assign({ rate: 0.1, steps: 100 }, options);
    this.weights = tf.zeros([this.features.shape[1], 1]);
  }
  step() {
    const errors = this.features.matMul(this.weights).sub(this.labels);
    const slopes = this.features.transpose().matMul(errors).div(this.features.shape[0]);
    this.weights = this.weights.sub(slopes.mul(this.options.rate));
  }
  train() { for (let k = 0; k < this.options.steps; k++) this.step(); }
}
module.exports = Regression;
