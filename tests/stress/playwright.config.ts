export default {
  outputDir: '../../test-results/stress',
  fullyParallel: true,
  workers: 8,
  timeout: 120_000,
  expect: { timeout: 60_000 },
};
