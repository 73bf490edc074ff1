// The generated code that runs a test's own scripts as hooks, with one contract on every CLI.
import { createHash } from 'node:crypto';
import path from 'node:path';
import type { JsonObject } from '../text/json.js';
import type { Folders } from '../workspace/folders.js';
import { HOOK_EVENTS, type HookEvent, type HookScripts, type ProviderHooks } from './hooks.js';

/** The folders that say where an agent's hook runs are noted. */
export type HookPlace = Pick<Folders, 'homeDir' | 'tempDir'>;

/** How long a test's script may run. */
const SCRIPT_SECONDS = 60;
/** What the CLI is told, so that the script's own limit comes first. */
export const ADAPTER_SECONDS = SCRIPT_SECONDS + 10;
/** Matches a generated command, which notes its script's run by itself. */
export const ADAPTER_COMMAND = /fleetwright-hook-\w+\.mjs'/;
/** The name of the script of `shellRelaySource`. Each script that it runs has a limit, so it has none itself. */
export const SHELL_RELAY = 'fleetwright-shell-relay.mjs';
/** Starts the message in which a generated extension hands on a stop hook's reason. */
export const STOP_FEEDBACK = 'Stop hook feedback:\n';
/** That message, for a provider's `notices`. */
export const STOP_NOTICE = /^Stop hook feedback:\n[^]*/g;

/** Runs are noted as they are, secrets included, so they go to the folder that is never kept. */
export function hookLogDir({ homeDir, tempDir }: HookPlace): string {
  return path.join(tempDir, `.hooks-${createHash('sha1').update(homeDir).digest('hex').slice(0, 8)}`);
}

/**
 * The start of a generated module. It defines `runScript(event, script, payload)`, which runs a script and notes the
 * run. Its result has `reason` when the script blocks. It is synchronous, since a CLI may exit right after an event.
 */
function runnerSource(place: HookPlace): string {
  return `import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';

function runScript(event, script, payload) {
  const input = typeof payload === 'string' ? payload : JSON.stringify(payload);
  const runs = ${JSON.stringify(path.join(hookLogDir(place), 'runs'))};
  mkdirSync(runs, { recursive: true });
  const run = mkdtempSync(runs + '/' + process.pid + '.');
  writeFileSync(run + '/stdin', input);
  writeFileSync(run + '/script', JSON.stringify({ event, script }));
  const timeout = script.endsWith('${SHELL_RELAY}') ? 0 : ${SCRIPT_SECONDS * 1000};
  const options = { input, encoding: 'utf8', timeout, killSignal: 'SIGKILL', maxBuffer: 2 ** 28 };
  const result = spawnSync(${JSON.stringify(process.execPath)}, [script], options);
  const { status, signal, error } = result;
  const [stdout, stderr] = [result.stdout ?? '', result.stderr ?? String(error)];
  writeFileSync(run + '/stdout', stdout);
  writeFileSync(run + '/stderr', stderr);
  const exitCode = status ?? (signal ? null : 127);
  writeFileSync(run + '/end', JSON.stringify({ exitCode, signal, timedOut: error?.code === 'ETIMEDOUT' }));
  return { exitCode, stdout, stderr, reason: exitCode === 2 ? stderr.trim() || 'A hook blocked the command.' : undefined };
}
`;
}

/** The start of a plugin that runs a test's hook scripts. Its `reasonOf(event, payload)` tells why one blocks. */
export function pluginPreamble(scripts: Partial<Record<HookEvent, string>>, place: HookPlace): string {
  return `${runnerSource(place)}
const scripts = ${JSON.stringify(scripts)};
const reasonOf = (event, payload) => scripts[event] && runScript(event, scripts[event], payload).reason;`;
}

/** A `beforeTool` script that runs `shellHook` for the calls of these tools, and the test's `other` script for all. */
export function shellRelaySource(
  shellHook: string,
  tools: string[],
  other: string | undefined,
  place: HookPlace,
): string {
  return `import { readFileSync } from 'node:fs';
${runnerSource(place)}
const [shellHook, tools, other] = ${JSON.stringify([shellHook, tools, other])};
const payload = readFileSync(0, 'utf8');
const isShell = Object.values(JSON.parse(payload)).some((value) => tools.includes(value));
const runs = [isShell && shellHook, other].filter(Boolean).map((script) => runScript('beforeTool', script, payload));
const decisive = runs.find((run) => run.reason) ?? runs.find((run) => run.stdout || run.exitCode !== 0);
process.stdout.write(decisive?.stdout ?? '');
process.stderr.write(decisive?.stderr ?? '');
process.exitCode = decisive ? (decisive.exitCode ?? 1) : 0;
`;
}

/** Where a CLI's command hooks differ from the portable contract. Each is JavaScript. */
export interface Dialect {
  /** By event, the JSON that blocks, made from `reason`. Elsewhere exit code 2 does. */
  blocks?: Partial<Record<HookEvent, string>>;
  /** By event, a condition on `input` under which the CLI's event is not the portable one. */
  passesOver?: Partial<Record<HookEvent, string>>;
}

/** A generated command that stands between a CLI and a test's script. */
interface Adapter {
  event: HookEvent;
  ownEvent: string;
  /** Absolute. */
  file: string;
}

function adapterSource(event: HookEvent, script: string, place: HookPlace, dialect: Dialect): string {
  const block = dialect.blocks?.[event];
  return `import { existsSync, readFileSync, rmSync } from 'node:fs';
${runnerSource(place)}
const payload = readFileSync(0, 'utf8');
const input = JSON.parse(payload);
if (${dialect.passesOver?.[event] ?? false}) process.exit();
// Some CLIs take a stop hook's reason for a prompt.
const forced = ${JSON.stringify(path.join(hookLogDir(place), 'stop-reason'))};
if (${event === 'prompt'} && existsSync(forced)) {
  const isForced = input.prompt?.trim() === readFileSync(forced, 'utf8');
  rmSync(forced, { force: true });
  if (isForced) process.exit();
}
const { exitCode, stdout, stderr, reason } = runScript(${JSON.stringify(event)}, ${JSON.stringify(script)}, payload);
if (reason) {
  if (${event === 'stop'}) writeFileSync(forced, reason);
  ${block ? `console.log(JSON.stringify(${block}));` : 'console.error(reason);\n  process.exitCode = 2;'}
} else {
  process.stdout.write(stdout);
  process.stderr.write(stderr);
  // Some CLIs take every code above 1 as a block.
  process.exitCode = exitCode === 0 ? 0 : 1;
}
`;
}

/** For a CLI with command hooks: an adapter for each script, and the files in the home that hold them. */
export function adaptersFor(
  scripts: HookScripts,
  place: HookPlace,
  events: ProviderHooks['events'],
  dialect: Dialect = {},
): { adapters: Adapter[]; files: Record<string, string> } {
  const adapters: Adapter[] = [];
  const files: Record<string, string> = {};
  for (const event of HOOK_EVENTS) {
    const [script, ownEvent] = [scripts[event], events[event]?.[0]];
    if (!script || !ownEvent) continue;
    const name = `.fleetwright/fleetwright-hook-${event}.mjs`;
    files[name] = adapterSource(event, script, place, dialect);
    adapters.push({ event, ownEvent, file: path.join(place.homeDir, name) });
  }
  return { adapters, files };
}

/** A file in Claude Code's shape, which most CLIs have taken over. `fields` gives a hook's command and timeout. */
export function groupedHooks(adapters: Adapter[], fields: (adapter: Adapter) => JsonObject): JsonObject {
  const entries = adapters.map(
    (adapter) => [adapter.ownEvent, [{ hooks: [{ type: 'command', ...fields(adapter) }] }]] as const,
  );
  return { hooks: Object.fromEntries(entries) };
}

/** Claude Code's names for the portable events, which others have taken over too. */
export const COMMON_EVENTS = {
  sessionStart: ['SessionStart'],
  prompt: ['UserPromptSubmit'],
  beforeTool: ['PreToolUse'],
  afterTool: ['PostToolUse'],
  stop: ['Stop'],
  beforeCompact: ['PreCompact'],
  sessionEnd: ['SessionEnd'],
} satisfies ProviderHooks['events'];
