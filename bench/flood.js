// Measures one tool on one flood: `node flood.js <tool> <mode> <megabytes>`.
import { Scenario } from '../dist/helpers/index.js';
import { timed } from './measure.js';
import { rawPty } from './raw-pty.js';
import { fleetwright, PEERS } from './tools.js';

const [name, mode, megabytes] = process.argv.slice(2);
const scenario = name === 'fleetwright' ? await Scenario.open({ name: 'flood' }) : undefined;
const start = scenario
  ? fleetwright(scenario.workspace)
  : (PEERS[name] ?? ((args) => rawPty(args, { emulate: true })));

async function flood(size) {
  let program;
  const ms = await timed(async () => {
    program = await start([mode, size]);
    await program.wait('THE-LAST-LINE');
  });
  await program.close();
  return ms;
}

// The first, small one loads the tool's code.
await flood('0.1');
const ms = await flood(megabytes);
await scenario?.stop();
await scenario?.remove();
console.log(JSON.stringify({ ms, peakMb: process.resourceUsage().maxRSS / 1024 }));
process.exit(0);
