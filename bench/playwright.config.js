export default {
  testMatch: 'fixtures.spec.js',
  outputDir: '../test-results/bench',
  workers: 1,
  reporter: './timing-reporter.js',
};
