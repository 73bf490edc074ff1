export default {
  testMatch: 'compare.ts',
  outputDir: '../../test-results/validators',
  reporter: 'list',
  workers: 1,
  timeout: 30 * 60_000,
};
