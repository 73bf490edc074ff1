// Alone, after a build: `node bench/check.js [rounds]`.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { withScenario } from '../dist/helpers/index.js';
import { internals } from './internals.js';
import { race, ratioIn, show, target, timed } from './measure.js';

const { BUILT_IN_PROVIDERS, locateCli, readRunSettings } = await internals([
  'providers/locate',
  'providers/registry',
  'settings/settings',
]);

const rootDir = fileURLToPath(new URL('..', import.meta.url));
const MAIN = path.join(rootDir, 'dist/helpers/bin/main.js');

/** It throws unless the check passes, with at least this many rows. */
async function check(dir, agents, rows) {
  const args = [MAIN, 'check', dir, '--agents', agents.join(), '--json'];
  const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: rootDir, maxBuffer: Infinity });
  const passed = JSON.parse(stdout).checks.filter(({ status }) => status === 'passed');
  if (passed.length < rows) throw new Error(`Only ${passed.length} of ${rows} rows have passed in ${dir}.`);
}

/** Only the CLI's run is timed. */
function barePrompt(provider) {
  return withScenario({ name: 'bench', provider, rootDir }, ({ agent, model }) => {
    model.when('hello').say('Hello.');
    return timed(() => agent.ask('hello'));
  });
}

function writeMarketplace(dir, plugins, skills) {
  const names = Array.from({ length: plugins }, (_, index) => `kit-${index}`);
  const write = (file, text) => {
    fs.mkdirSync(path.dirname(path.join(dir, file)), { recursive: true });
    fs.writeFileSync(path.join(dir, file), text);
  };
  const entries = names.map((name) => ({ name, source: `./${name}` }));
  write(
    '.claude-plugin/marketplace.json',
    JSON.stringify({ name: 'shop', owner: { name: 'bench' }, plugins: entries }),
  );
  for (const name of names) {
    write(`${name}/.claude-plugin/plugin.json`, JSON.stringify({ name }));
    for (let index = 0; index < skills; index++) {
      const text = `---\nname: step-${index}\ndescription: One step.\n---\nCarry out step ${index} in full.\n`;
      write(`${name}/skills/step-${index}/SKILL.md`, text);
    }
  }
  return () => timed(() => check(dir, ['claude'], plugins * (skills + 1)));
}

export async function benchCheck(rounds = 7) {
  const settings = readRunSettings();
  const agents = BUILT_IN_PROVIDERS.filter((one) => !locateCli(one, rootDir, settings).missing).map(
    ({ name }) => name,
  );
  const guard = await race(rounds, {
    'one bare prompt on each': async () => {
      let sum = 0;
      for (const name of agents) sum += await barePrompt(name);
      return sum;
    },
    check: () => timed(() => check('subjects/guard', agents, 4 * agents.length)),
  });
  show(`Checking subjects/guard on ${agents.join(', ')}`, guard);
  target('against the bare prompts', ratioIn(guard, 'check', 'one bare prompt on each'), 2.5);

  const top = fs.mkdtempSync(path.join(os.tmpdir(), 'bench-check-'));
  try {
    for (const [what, small, large] of [
      ['skills', [1, 30], [1, 300]],
      ['plugins', [4, 2], [40, 2]],
    ]) {
      const times = await race(1, {
        [`${Math.max(...small)} ${what}`]: writeMarketplace(path.join(top, `few-${what}`), ...small),
        [`${Math.max(...large)} ${what}`]: writeMarketplace(path.join(top, `many-${what}`), ...large),
      });
      const [few, many] = Object.values(times);
      show(`Checking ten times the ${what} on claude`, times);
      target('growth', many / few, 12);
    }
  } finally {
    fs.rmSync(top, { recursive: true });
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url))
  await benchCheck(Number(process.argv[2]) || undefined);
