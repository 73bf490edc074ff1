import { document, MANIFEST, script, writePlugin } from '../../support/plugins.js';

const GUARD = {
  [MANIFEST]: { name: 'guard' },
  'skills/release/SKILL.md': document('release'),
  'guard.cjs': `if (require('fs').readFileSync(0, 'utf8').includes('--force')) process.exit(2);`,
  'hooks/hooks.json': { hooks: { PreToolUse: [script('guard', { matcher: 'Bash' })] } },
};

export default ({ workspace }) => {
  writePlugin(workspace, GUARD, 'project');
  return { commands: { 'npx fleetwright check': { exitCode: 1, prints: ['not-blocked'] } } };
};
