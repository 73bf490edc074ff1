// `npm run bench`, or only some parts: `npm run bench -- terminal fixtures`.
import os from 'node:os';
import { benchAgents } from './agents.js';
import { benchCheck } from './check.js';
import { benchFixtures } from './fixtures.js';
import { benchGateway } from './gateway.js';
import { benchGrowth } from './growth.js';
import { imports } from './import.js';
import { benchSandbox } from './sandbox.js';
import { benchTerminal } from './terminal.js';

const chosen = process.argv.slice(2);
const wants = (part) => chosen.length === 0 || chosen.includes(part);

console.log(
  `Node ${process.version}, ${os.availableParallelism()} × ${os.cpus()[0].model}, load ${os.loadavg()[0]}`,
);
const bestPeerKeyMs = wants('terminal') ? await benchTerminal() : undefined;
if (wants('fixtures')) benchFixtures(bestPeerKeyMs);
if (wants('gateway')) await benchGateway();
if (wants('growth')) benchGrowth();
if (wants('import')) imports();
if (wants('agents')) await benchAgents();
if (wants('check')) await benchCheck();
if (wants('sandbox')) await benchSandbox();
// Some peers leave timers behind.
process.exit(0);
