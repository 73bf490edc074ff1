// Measures one tool on one flood: `node flood.js <tool> <mode> <megabytes>`.
import { withScenario } from '../dist/helpers/index.js';
import { timed } from './measure.js';
import { rawPty } from './raw-pty.js';
import { fleetwright, PEERS } from './tools.js';

const [name, mode, megabytes] = process.argv.slice(2);
async function flood(start, size) {
  let program;
  const ms = await timed(async () => {
    program = await start([mode, size]);
    await program.wait('THE-LAST-LINE');
  });
  await program.close();
  return ms;
}

async function measure(start) {
  // The first, small one loads the tool's code.
  await flood(start, '0.1');
  return flood(start, megabytes);
}

const ms =
  name === 'fleetwright'
    ? await withScenario({ name: 'flood' }, ({ workspace }) => measure(fleetwright(workspace)))
    : await measure(PEERS[name] ?? ((args) => rawPty(args, { emulate: true })));
console.log(JSON.stringify({ ms, peakMb: process.resourceUsage().maxRSS / 1024 }));
process.exit(0);
