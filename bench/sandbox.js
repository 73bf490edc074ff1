// Alone, after a build: `node bench/sandbox.js`.
import { fileURLToPath } from 'node:url';
import { withScenario } from '../dist/helpers/index.js';
import { askForToolCall } from './agents.js';
import { race, ratioIn, show, target, timed } from './measure.js';

const rootDir = fileURLToPath(new URL('..', import.meta.url));

export async function benchSandbox(samples = 41) {
  const title = 'A headless tool call on claude, open and sealed';
  const lack = await withScenario({ rootDir, sandbox: true }, () => undefined).catch((error) => error);
  if (lack) return console.log(`\n${title}\n  skipped: ${lack.message}`);
  const under = (limits) => () =>
    timed(() => withScenario({ name: 'bench', provider: 'claude', rootDir, ...limits }, askForToolCall));
  const times = await race(samples, {
    open: under({}),
    network: under({ network: 'block' }),
    sandbox: under({ sandbox: true }),
    'sandbox and network': under({ sandbox: true, network: 'block' }),
  });
  show(title, times);
  for (const name of ['sandbox', 'sandbox and network']) target(name, ratioIn(times, name, 'open'), 1.25);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await benchSandbox();
