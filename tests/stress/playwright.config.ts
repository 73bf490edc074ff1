export default {
  outputDir: '../../test-results/stress',
  fullyParallel: true,
  workers: 8,
  use: { strict: true },
  timeout: 120_000,
  expect: { timeout: 60_000 },
};
