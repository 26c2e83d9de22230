const assert = require("node:assert/strict");
const { test } = require("node:test");
const { lateFee } = require("../src/fee.js");

test("a book back within the days of grace costs nothing", () => {
  assert.equal(lateFee(3), 0);
});

test("only the days after the grace are charged", () => {
  assert.equal(lateFee(5), 100);
});
