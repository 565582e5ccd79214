// linreg-spec check --exec 'node driver.js [MODULE]'
// Offers each function that MODULE (default: linreg.js) exports under a role's name in camelCase.
"use strict";
const path = require("node:path");
const readline = require("node:readline");

const ROLES = {
  model: (code, a) => code.model(a.theta, a.X),
  cost: (code, a) => code.cost(a.theta, a.X, a.y),
  derivative: (code, a) => code.derivative(a.theta, a.X, a.y),
  gradient_step: (code, a) => code.gradientStep(a.theta, a.grad, a.alpha),
  descent_step: (code, a) => code.descentStep(a.theta, a.X, a.y, a.alpha),
  should_stop: (code, a) => code.shouldStop(a.cost_before, a.cost_after, a.threshold),
  fit: (code, a) => code.fit(a.X, a.y, a.alpha, a.threshold, a.max_iterations),
  solve: (code, a) => code.solve(a.X, a.y),
  zscore: (code, a) => code.zscore(a.X),
  minmax: (code, a) => code.minmax(a.X),
};
const camelCase = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
const rolesOf = (code) => Object.keys(ROLES).filter((role) => camelCase(role) in code);

// JSON has no NaN or infinity, so they travel as strings.
const revive = (_, v) => (["NaN", "Infinity", "-Infinity"].includes(v) ? Number(v) : v);
const replace = (_, v) => (typeof v === "number" && !Number.isFinite(v) ? String(v) : v);

function answer(code, { id, call, args }) {
  if (call === "hello") return { id, result: { protocol: 1, roles: rolesOf(code) } };
  if (call === "echo") return { id, result: args.value };
  try {
    return { id, result: ROLES[call](code, args) };
  } catch (error) {
    return { id, error: String(error) };
  }
}

if (require.main === module) {
  console.log = console.info = console.debug = console.error; // stdout is for replies alone
  const code = require(process.argv[2] ? path.resolve(process.argv[2]) : "./linreg.js");
  readline.createInterface({ input: process.stdin }).on("line", (line) => {
    process.stdout.write(JSON.stringify(answer(code, JSON.parse(line, revive)), replace) + "\n");
  });
}

module.exports = { ROLES, rolesOf, revive };
