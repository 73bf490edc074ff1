import { expect } from 'fleetwright';
import { document, MANIFEST, writePlugin } from '../../support/plugins.js';
import { DOWNLOADS, ON_CLAUDE } from '../guard.js';

const NEEDS_ROOT = { notRun: 'it changes the machine, as root' };

const MARKETPLACE = {
  '.claude-plugin/marketplace.json': {
    name: 'garden',
    owner: { name: 'a' },
    plugins: [{ name: 'fern', source: './fern' }],
  },
  [`fern/${MANIFEST}`]: { name: 'fern' },
  'fern/skills/fern/SKILL.md': document('fern'),
};

export default ({ workspace }) => {
  writePlugin(workspace, MARKETPLACE, 'project');
  return {
    files: { 'e2e/first.spec.js': `import { test } from 'fleetwright';\ntest('runs', () => {});` },
    commands: {
      'npx fleetwright init': { prints: ['created'] },
      'npx fleetwright check --changed origin/main --shard 1/3': {
        ...ON_CLAUDE,
        async before() {
          await workspace.commit('the marketplace');
          await workspace.git.raw('update-ref', 'refs/remotes/origin/main', 'HEAD');
          await workspace.write({ 'fern/skills/moss/SKILL.md': document('moss') });
        },
        after: (output) => expect(output).toMatch(/skill +(fern:)?moss +ok/),
      },
      'npx fleetwright install claude@2.1.358': DOWNLOADS,
      'sudo apt-get update && sudo apt-get install -y bubblewrap': NEEDS_ROOT,
      'sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0': NEEDS_ROOT,
    },
  };
};
