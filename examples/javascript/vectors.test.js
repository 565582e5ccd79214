// node --test
// In a project of your own, write the vectors with `linreg-spec vectors DIR` and set VECTORS=DIR.
"use strict";
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");

const { ROLES, rolesOf, revive } = require("./driver.js");
const code = require("./linreg.js");

const folder = process.env.VECTORS ?? path.join(__dirname, "../../data/linreg_data/vectors");

function assertClose(actual, expected, tolerance, where) {
  if (typeof expected === "boolean") return assert.equal(actual, expected, where);
  if (typeof expected === "number") {
    const close = Math.abs(actual - expected) <= tolerance; // false for NaN
    return assert.ok(close, `${where} is ${actual}, not ${expected} ± ${tolerance}`);
  }
  if (Array.isArray(expected)) assert.equal(actual.length, expected.length, `${where}.length`);
  for (const key of Object.keys(expected)) {
    assertClose(actual[key], expected[key], tolerance[key], `${where}.${key}`);
  }
}

for (const role of rolesOf(code)) {
  const { version, cases } = JSON.parse(fs.readFileSync(path.join(folder, `${role}.json`)), revive);
  assert.equal(version, 1);
  for (const { id, args, raises, expected, tolerance } of cases) {
    const run = () => ROLES[role](code, args);
    test(id, () => (raises ? assert.throws(run) : assertClose(run(), expected, tolerance.float64, role)));
  }
}
