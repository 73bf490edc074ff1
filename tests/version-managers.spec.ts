// Each stand-in answers as its manager does, and only in the home that has the tool.
import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'fleetwright';
import { endScenario } from '../helpers/scenario/ending.js';
import { Scenario } from '../helpers/scenario/scenario.js';
import { readRunSettings } from '../helpers/settings/settings.js';
import { sandboxLack } from '../helpers/spawn/sandbox.js';
import { test } from './support/live.js';

const SHIM = '#!/bin/sh\necho "no version is set in $HOME"; exit 1\n';
const TOOL = '#!/bin/sh\necho the tool\n';
const manager = (args, answer) => `#!/bin/sh\n[ "$*" = '${args}' ] && echo "$HOME/${answer}"\n`;

const MANAGERS = {
  mise: {
    path: ['.local/share/mise/shims', 'bin'],
    files: {
      '.local/share/mise/shims/cargo': SHIM,
      '.local/share/mise/installs/rust/1/bin/cargo': TOOL,
      'bin/mise': manager('bin-paths', '.local/share/mise/installs/rust/1/bin'),
    },
  },
  asdf: {
    path: ['.asdf/shims', 'bin'],
    files: {
      '.asdf/shims/cargo': SHIM,
      '.asdf/installs/rust/1/rust/bin/cargo': TOOL,
      '.asdf/installs/unused/1/bin/cargo': SHIM,
      'bin/asdf': manager('where rust', '.asdf/installs/rust/1'),
    },
  },
  rustup: {
    path: ['bin'],
    files: {
      'bin/cargo': SHIM,
      '.rustup/toolchains/stable/bin/cargo': TOOL,
      'bin/rustup': manager('which cargo', '.rustup/toolchains/stable/bin/cargo'),
    },
  },
};

/** Gives the variables of a person who has these programs. */
async function setUp(workspace, { files, path: dirs }) {
  await workspace.write(Object.fromEntries(Object.entries(files).map(([name, text]) => [`~/${name}`, text])));
  for (const name of Object.keys(files)) fs.chmodSync(path.join(workspace.homeDir, name), 0o755);
  const PATH = [...dirs.map((dir) => path.join(workspace.homeDir, dir)), '/usr/bin', '/bin'].join(':');
  return { PATH, HOME: workspace.homeDir };
}

const cargoIn = async ({ workspace }) => (await workspace.run('sh', ['-c', 'cargo'])).stdout;

for (const [name, installed] of Object.entries(MANAGERS)) {
  test(`a tool behind ${name} runs in the temp home`, async ({ under, workspace }) => {
    expect(await cargoIn(await under(await setUp(workspace, installed)))).toBe('the tool\n');
  });
}

test('it runs in the sandbox too', async ({ workspace }) => {
  test.skip(!!sandboxLack(process.env.PATH), 'there is no sandbox');
  const settings = readRunSettings(await setUp(workspace, MANAGERS.rustup));
  const sandbox = { hide: [workspace.homeDir] };
  const scenario = await Scenario.open({ name: 'sealed', rootDir: workspace.projectDir, settings, sandbox });

  const said = await cargoIn(scenario);
  await endScenario(scenario, { status: 'passed' });

  expect(said).toBe('the tool\n');
});

test('a stand-in in front of a manager still wins, and a manager that fails changes nothing', async ({
  under,
  workspace,
}) => {
  const { files } = MANAGERS.rustup;
  const first = await setUp(workspace, {
    files: { ...files, 'own/cargo': '#!/bin/sh\necho mine\n' },
    path: ['own', 'bin'],
  });
  expect(await cargoIn(await under(first))).toBe('mine\n');

  const broken = await setUp(workspace, { files: { ...files, 'bin/rustup': SHIM }, path: ['bin'] });
  expect(await cargoIn(await under(broken))).toContain('no version is set');
});

test('a manager with no installs is not asked, since it would write to the home', async ({
  under,
  workspace,
}) => {
  const files = { 'bin/cargo': SHIM, 'bin/rustup': '#!/bin/sh\nmkdir "$HOME/.rustup"\n' };

  expect(await cargoIn(await under(await setUp(workspace, { files, path: ['bin'] })))).toContain(
    'no version',
  );
  await expect(workspace.file('~/.rustup')).not.toExist();
});
