// `npm run compare:validators`: a CLI's own validator and `check`, on each broken sample and on its sound twin.
import path from 'node:path';
import { readRunSettings } from '../../helpers/settings/settings.js';
import { builtPackage, CODE_CACHE, NO_GATEWAY } from '../support/inline-project.js';
import { writePlugin } from '../support/plugins.js';
import { on } from '../support/providers.js';
import { VALIDATORS } from './samples.js';

const TOOLS = ['validator', 'check'];

/** The codes of what has failed, and of the warnings. */
function codesIn({ checks, warnings }) {
  const found = [...checks.filter(({ status }) => status === 'failed'), ...warnings];
  return [...new Set(found.map(({ code }) => code))].join(', ');
}

function outcomeOf(tool, broken, sound) {
  if (sound[tool]) return 'FALSE ALARM';
  return broken[tool] ? 'caught' : 'missed';
}

function totalsOf(rows) {
  const count = (tool, outcome) => rows.filter((row) => row[tool] === outcome).length;
  const caught = TOOLS.map((tool) => `${tool} ${count(tool, 'caught')} of ${rows.length}`);
  const alarms = TOOLS.map((tool) => `${tool} ${count(tool, 'FALSE ALARM')}`);
  return `${caught.join(', ')}. False alarms: ${alarms.join(', ')}.`;
}

for (const { name, args, common, samples } of VALIDATORS) {
  on(name)([name, ...args].join(' '), async ({ agent, workspace }) => {
    const main = path.join(await builtPackage(), 'helpers/bin/main.js');
    const env = { ...NO_GATEWAY, ...CODE_CACHE, E2E_AGENTS_DIR: readRunSettings().agentsDir };
    // Several samples have the same twin.
    const verdicts = new Map();
    const verdictOn = async (files) => {
      const key = JSON.stringify(files);
      if (verdicts.has(key)) return verdicts.get(key);
      const dir = writePlugin(workspace, { ...common, ...files }, `sample-${verdicts.size}/kit`);
      const validated = await agent.run([...args, dir]);
      const checked = await workspace.run(main, ['check', dir, '--agents', name, '--strict', '--json'], {
        env,
      });
      const codes = codesIn(JSON.parse(checked.stdout));
      verdicts.set(key, { validator: validated.exitCode !== 0, check: checked.exitCode !== 0, codes });
      return verdicts.get(key);
    };

    const rows = [];
    for (const sample of samples) {
      const [broken, sound] = [await verdictOn(sample.broken), await verdictOn(sample.sound)];
      const row = Object.fromEntries(TOOLS.map((tool) => [tool, outcomeOf(tool, broken, sound)]));
      rows.push(row);
      const cells = TOOLS.map((tool) => `${tool} ${row[tool]}`.padEnd(18));
      console.log(sample.fault.padEnd(50), ...cells, broken.codes);
    }
    console.log(`\n${name}: ${totalsOf(rows)}\n`);
  });
}
