import path from 'node:path';
import { repo } from '../../support/inline-project.js';
import { read } from '../manual.js';

export default {
  files: { 'bin/acme.js': read('tests/docs/acme.js') },
  env: { E2E_FORK_BIN: path.join(repo, 'node_modules/.bin/claude') },
  // The others skip on a CLI as small as acme. The projects of e2e/agents run them all.
  specs: { args: '--grep "when approved|the home and the PATH"' },
};
