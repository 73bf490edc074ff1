// These need a checkout, and most another project's build. Each suite runs on its example program instead.
export default {
  commands: {
    'npm run test:e2e -- smoke --project claude': { coveredBy: 'tests/other-runners.spec.ts' },
    'AGENTS_FLEET_BIN=../agents-fleet/dist/index.js npm run test:e2e -- e2e/fleet': {
      coveredBy: 'e2e/fleet',
    },
    'E2E_MINIONS_EXTENSION=../pi-minions/src/index.ts E2E_PI_BIN=../pi/node_modules/.bin/pi E2E_MINIONS_LOG_DIR=/tmp/logs/pi-minions npm run test:e2e -- e2e/minions':
      { coveredBy: 'e2e/minions' },
    'E2E_ENGINE_BIN=../openparallax/dist/openparallax npx playwright test --project=engine': {
      coveredBy: 'e2e/engine',
    },
  },
};
