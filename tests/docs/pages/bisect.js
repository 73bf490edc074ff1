const DOWNLOADS = { coveredBy: 'tests/bisect.spec.ts' };

export default {
  commands: {
    'npx fleetwright bisect claude --good 2.1.300 --bad latest': DOWNLOADS,
    'npx fleetwright bisect claude --good 2.1.81 --bad 2.1.114 -- npx playwright test resize': DOWNLOADS,
  },
};
