// Alone, after a build: `node bench/agents.js [samples] [provider…]`.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { tool, withScenario } from '../dist/helpers/index.js';
import { internals } from './internals.js';
import { race, ratioIn, show, target, timed } from './measure.js';
import { startPlayback } from './playback.js';

const {
  resolveCommand,
  MARKER,
  ProcessTree,
  applyConnection,
  locateCli,
  BUILT_IN_PROVIDERS,
  providerOf,
  readRunSettings,
  isolatedEnvironment,
  createFolders,
} = await internals([
  'process/command',
  'process/process-table',
  'process/tree',
  'providers/connection',
  'providers/locate',
  'providers/registry',
  'settings/settings',
  'workspace/environment',
  'workspace/folders',
]);

const rootDir = fileURLToPath(new URL('..', import.meta.url));
const PROMPT = 'Run the command';
// Only a shell turns the one into the other.
const COMMAND = 'echo ran-$((6 * 7)) | tee ran.txt';
const OUTPUT = 'ran-42';
const TIMEOUT_MS = 120_000;

function verify(side, { exitCode, projectDir, reachedModel }) {
  const file = path.join(projectDir, 'ran.txt');
  const wrote = fs.existsSync(file) && fs.readFileSync(file, 'utf8').includes(OUTPUT);
  if (exitCode === 0 && wrote && reachedModel) return;
  throw new Error(`The tool call did not run ${side}: ${JSON.stringify({ exitCode, wrote, reachedModel })}`);
}

export async function askForToolCall({ agent, model, workspace }) {
  model.when(PROMPT).call(tool.shell(COMMAND)).say('Done.');
  const { exitCode } = await agent.ask(PROMPT, { timeoutMs: TIMEOUT_MS });
  const reachedModel = model.requests.at(-1)?.toolResults.some(({ text }) => text.includes(OUTPUT));
  verify('through fleetwright', { exitCode, projectDir: workspace.projectDir, reachedModel });
}

/** The gateway's calls in one run, with their answers. */
function recordCalls(provider) {
  return withScenario({ name: 'bench', provider, rootDir }, async (scenario) => {
    await askForToolCall(scenario);
    return scenario.model.timeline.calls;
  });
}

/** Only the CLI is timed, from its start to its exit. Its folders and config come and go outside that. */
async function byHand(provider, file, calls, settings) {
  const server = await startPlayback(calls, { toolName: provider.tools.shell(COMMAND).name, output: OUTPUT });
  const folders = createFolders(settings.runsDir ?? path.join(rootDir, '.e2e-runs'), 'bench');
  const cwd = folders.projectDir;
  const cacheDir = path.join(rootDir, 'node_modules', '.cache', 'fleetwright');
  // What a CLI leaves running would slow the next sample. The tree is also ended if the benchmark is interrupted.
  const tree = new ProcessTree(settings.inherited);
  let child;
  try {
    const connection = provider.connect({ ...folders, url: server.url, key: 'dummy-key', cwd, cacheDir });
    const env = {
      ...isolatedEnvironment(folders, settings.inherited),
      ...applyConnection(connection, folders.homeDir),
      [MARKER]: tree.branch().marker,
    };
    const command = resolveCommand({ file, args: provider.cli.headless(PROMPT, []) }, cwd, env.PATH);
    const stdio = [provider.cli.promptOnStdin ? 'pipe' : 'ignore', 'pipe', 'pipe'];
    const time = await timed(() => {
      child = spawn(command.file, command.args, { cwd, env, stdio, detached: true, timeout: TIMEOUT_MS });
      child.stdin?.end(PROMPT);
      child.stdout.resume();
      child.stderr.resume();
      return once(child, 'exit');
    });
    verify('by hand', { exitCode: child.exitCode, projectDir: cwd, reachedModel: server.sawOutput() });
    return time;
  } finally {
    await tree.end();
    server.close();
    for (const dir of [folders.root, folders.tempDir]) fs.rmSync(dir, { recursive: true, maxRetries: 3 });
  }
}

export async function benchAgents(samples = 15, providers = BUILT_IN_PROVIDERS) {
  const settings = readRunSettings();
  for (const provider of providers) {
    const title = `A headless tool call on ${provider.name}`;
    const { file, missing } = locateCli(provider, rootDir, settings);
    if (missing) {
      console.log(`\n${title}\n  skipped: ${missing}`);
      continue;
    }
    const calls = await recordCalls(provider);
    const times = await race(
      samples,
      {
        'by hand, on a bare server': () => byHand(provider, file, calls, settings),
        fleetwright: () => timed(() => withScenario({ name: 'bench', provider, rootDir }, askForToolCall)),
      },
      { seconds: 60 },
    );
    show(title, times);
    target('against the CLI by hand', ratioIn(times, 'fleetwright', 'by hand, on a bare server'), 1.05);
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const [samples, ...names] = process.argv.slice(2);
  if (samples !== undefined && !/^[1-9]\d*$/.test(samples))
    throw new Error('Usage: node bench/agents.js [samples] [provider…]');
  await benchAgents(samples && Number(samples), names.length > 0 ? names.map(providerOf) : undefined);
}
