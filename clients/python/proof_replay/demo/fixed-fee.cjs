const GRACE_DAYS = 3;
const CENTS_PER_DAY = 50;
const MAX_CENTS = 2000;

function lateFee(daysLate) {
  if (daysLate <= GRACE_DAYS) {
    return 0;
  }
  const fee = (daysLate - GRACE_DAYS) * CENTS_PER_DAY;
  if (fee > MAX_CENTS) {
    return MAX_CENTS;
  }
  return fee;
}

module.exports = { lateFee };
