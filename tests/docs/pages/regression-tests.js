import path from 'node:path';
import { repo } from '../../support/inline-project.js';

const command = path.join(repo, 'tests/support/buggy-cli.js');

export default { config: `projects: [{}], use: ${JSON.stringify({ program: { command } })}` };
