import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { internals } from './internals.js';
import { race, ratioIn, show, target, timed } from './measure.js';
import { rawPty } from './raw-pty.js';
import { fleetwright, PEERS } from './tools.js';

const { Scenario } = await internals(['scenario/scenario']);

const FLOOD = fileURLToPath(new URL('flood.js', import.meta.url));

const BURST = 20;
/** A program is then replaced, since a tool that searches all output slows down as that grows. */
const KEYS_TO_A_PROGRAM = 200;

const each = (tools, sampler) =>
  Object.fromEntries(Object.entries(tools).map(([name, start]) => [name, sampler(start)]));

async function launches(tools) {
  const sampler = (start) => () =>
    timed(async () => {
      const program = await start(['prompt']);
      await program.wait('ready>');
      await program.send('hello\r');
      await program.wait('echo:hello');
      await program.close();
    });
  const times = await race(101, each(tools, sampler));
  show('Launch, wait for a prompt, type, wait for the echo, close', times);
  target('against raw node-pty', ratioIn(times, 'fleetwright', 'raw node-pty'), 1.15);
}

async function keys(tools) {
  const running = new Map();
  const sampler = (start) => async () => {
    if (!running.has(start)) {
      running.set(start, { program: await start(['keys']), count: 0 });
      await running.get(start).program.wait('ready>');
    }
    const session = running.get(start);
    // A burst, so that no tool is measured waking up from another's sleep.
    const time = await timed(async () => {
      for (let key = 0; key < BURST; key++) {
        await session.program.send('k');
        await session.program.wait(`key ${++session.count}.`);
      }
    });
    if (session.count >= KEYS_TO_A_PROGRAM && running.delete(start)) await session.program.close();
    return time / BURST;
  };
  const times = await race(59, each(tools, sampler));
  for (const { program } of running.values()) await program.close();
  show('Key press to passed assertion', times);
  target('against cli-testing-library', ratioIn(times, 'fleetwright', 'cli-testing-library (pipes)'), 1);
  target('against raw node-pty', ratioIn(times, 'fleetwright', 'raw node-pty'), 3);
  return Math.min(times['tui-test'], times['tuistory, tuned']);
}

async function deaths(tools) {
  const sampler = (start) => async () => {
    const program = await start(['die']);
    await program.wait('ready>');
    await program.send('\r');
    const time = await timed(() => program.wait('never').catch(() => {}));
    return time > 4000 ? Infinity : time;
  };
  const times = await race(5, each(tools, sampler));
  show('From the key that ends the program to a failed wait', times);
  target('fleetwright', times.fleetwright, 50, ' ms');
}

/** Each flood has a process of its own, so that its peak memory is known and a tool that blocks can be stopped. */
async function floods() {
  const run = async (tool, ...args) => {
    const options = { timeout: tool === 'fleetwright' ? 120_000 : 10_000, killSignal: 'SIGKILL' };
    const { stdout } = await promisify(execFile)(process.execPath, [FLOOD, tool, ...args], options).catch(
      () => ({}),
    );
    return stdout ? JSON.parse(stdout) : { ms: Infinity };
  };
  const names = ['node-pty into xterm', 'fleetwright', ...Object.keys(PEERS)];
  const times = await race(
    21,
    Object.fromEntries(names.map((name) => [name, async () => (await run(name, 'lines', '20')).ms])),
  );
  show('Last line of 20 MB of coloured output', times);
  target('against the bare pipe', ratioIn(times, 'fleetwright', 'node-pty into xterm'), 1.2);
  target('against tui-test', ratioIn(times, 'fleetwright', 'tui-test'), 1);
  const large = await run('fleetwright', 'lines', '200');
  target('200 MB against 20 MB', large.ms / times.fleetwright, 11);
  target('peak memory with 200 MB', large.peakMb, 300, ' MB');
  target('peak memory with one line of 50 MB', (await run('fleetwright', 'line', '50')).peakMb, 300, ' MB');
}

/** Returns the best pty peer's time for a key press, which the fixtures are held against. */
export async function benchTerminal() {
  const scenario = await Scenario.open({ name: 'bench' });
  const tools = { 'raw node-pty': rawPty, fleetwright: fleetwright(scenario.workspace), ...PEERS };
  await launches(tools);
  const bestPeerKeyMs = await keys(tools);
  await deaths(tools);
  await scenario.stop();
  await scenario.remove();
  await floods();
  return bestPeerKeyMs;
}
