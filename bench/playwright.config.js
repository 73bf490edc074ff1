export default {
  testMatch: 'fixtures.spec.js',
  outputDir: '../test-results/bench',
  // Playwright compiles what lies outside node_modules, and an installed package does not.
  build: { external: ['**/dist/**'] },
  workers: 1,
  reporter: './timing-reporter.js',
};
