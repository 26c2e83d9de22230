const assert = require("node:assert/strict");
const { test } = require("node:test");
const { lateFee } = require("../src/fee.js");

test("the fee is capped", () => {
  assert.equal(lateFee(365), 2000);
});
