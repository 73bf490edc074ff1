export default {
  testMatch: 'growth.spec.js',
  outputDir: '../test-results/bench',
  // Playwright compiles what lies outside node_modules, and an installed package does not.
  build: { external: ['**/dist/**'] },
  timeout: 600_000,
  expect: { timeout: 120_000 },
};
