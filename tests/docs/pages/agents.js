export default {
  commands: {
    'npx fleetwright install claude codex@0.177.3': { coveredBy: 'tests/install.spec.ts' },
    'npm_config_ignore_scripts=false npx fleetwright install claude': {
      coveredBy: 'tests/install-npmrc.spec.ts',
    },
  },
};
