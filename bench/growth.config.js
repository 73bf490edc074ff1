export default {
  testMatch: 'growth.spec.js',
  outputDir: '../test-results/bench',
  timeout: 600_000,
  expect: { timeout: 120_000 },
};
