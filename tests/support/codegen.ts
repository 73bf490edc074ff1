import fs from 'node:fs';
import path from 'node:path';
import { expect, tool } from 'fleetwright';
import { builtPackage } from './inline-project.js';
import { cloud } from './live.js';
import { launchInShell, SLOW } from './person.js';

export const commandFile = async () => path.join(await builtPackage(), 'helpers/bin/main.js');

/** Starts a recording into `made.spec.ts`, and waits until it takes keys. */
export async function startCodegen(workspace, args, env = {}) {
  const terminal = await launchInShell(
    workspace,
    [await commandFile(), 'codegen', '-o', 'made.spec.ts', ...args],
    env,
  );
  await expect(terminal).toShow('Recording.', SLOW);
  return terminal;
}

export async function choose(terminal, key) {
  await terminal.press('Control+]');
  await expect(terminal).toShow('q: finish');
  await terminal.press(key);
}

export async function enter(terminal, text) {
  await terminal.type(text);
  await expect(terminal).toShow(text);
  await terminal.press('Enter');
}

export const made = (workspace) => fs.readFileSync(workspace.file('made.spec.ts').path, 'utf8');

/** A person has an agent write a file, and allows it. The test's own model plays the live one. */
export async function recordAgent({ workspace, model }, provider, vendor, env = {}) {
  const runs = path.join(workspace.projectDir, '.e2e-runs');
  const project = () =>
    path.join(
      runs,
      fs.readdirSync(runs).find((name) => name.startsWith('made-')),
      'project',
    );
  model
    .when({ user: /greeting/ })
    .reply(() => tool.write(path.join(project(), 'hello.txt'), 'hi\n'))
    .say('The file is **written** now.');
  const terminal = await startCodegen(workspace, ['--agent', provider.name], {
    ...cloud(vendor, model.url),
    ...env,
  });
  const { permission, busy, ready } = provider.cli;

  await terminal.submit('add a greeting');
  await expect(terminal).toShow(permission.question, SLOW);
  await expect(async () => {
    if (!fs.existsSync(path.join(project(), 'hello.txt'))) await terminal.press(permission.approve);
    await expect(terminal).toShow('written', { timeout: 2000 });
  }).toPass(SLOW);
  await expect(terminal).not.toShow(busy, SLOW);
  await expect(terminal).toShow(ready, SLOW);
  await choose(terminal, 'q');
  return terminal;
}
