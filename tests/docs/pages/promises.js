import { expect } from 'fleetwright';
import { document, MANIFEST, script, writePlugin } from '../../support/plugins.js';

const GUARD = {
  [MANIFEST]: { name: 'guard' },
  'skills/release/SKILL.md': document('release'),
  'guard.cjs': `if (require('fs').readFileSync(0, 'utf8').includes('--force')) process.exit(2);`,
  'hooks/hooks.json': { hooks: { PreToolUse: [script('guard', { matcher: 'Bash' })] } },
};

export default ({ workspace }) => {
  for (const dir of ['project', 'project/other']) writePlugin(workspace, GUARD, dir);
  return {
    commands: {
      'npx fleetwright check': { exitCode: 1, prints: ['not-blocked'] },
      'npx fleetwright check other': {
        args: '--agents claude',
        after: (output) => expect(output).toMatch(/blocks read \.env +ignored/),
      },
    },
  };
};
