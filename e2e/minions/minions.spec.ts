import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { markdownCases, test } from 'fleetwright';
import { exampleSubject, pathIn } from '../subject.js';
import { logVariables, VALUES } from './contract.js';

const here = fileURLToPath(new URL('.', import.meta.url));

test.beforeEach(({ workspace }) => {
  fs.cpSync(path.join(here, 'agents'), workspace.file('.pi/agents').path, { recursive: true });
});

const cases = markdownCases(here, (workspace) => {
  const extension = pathIn('E2E_MINIONS_EXTENSION') ?? exampleSubject('minions');
  if (!fs.existsSync(extension))
    throw new Error(`E2E_MINIONS_EXTENSION is ${extension}, and there is no such file.`);
  const logs = pathIn('E2E_MINIONS_LOG_DIR') ?? path.join(workspace.artifactsDir, 'logs');
  return {
    args: ['-e', extension, '--no-session'],
    env: logVariables(logs),
    values: { ...VALUES, logs },
  };
});

for (const { name, run } of cases) test(name, run);
