const GRACE_DAYS = 3;
const CENTS_PER_DAY = 50;

function lateFee(daysLate) {
  if (daysLate <= GRACE_DAYS) {
    return 0;
  }
  return daysLate * CENTS_PER_DAY;
}

module.exports = { lateFee };
