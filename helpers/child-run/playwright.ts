// The Playwright runs that commands start. All that a command hears of one comes through `fixtures/child-run/reporter.ts`.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createRequire } from 'node:module';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { fs, stripAnsi } from '../libraries/lazy.js';
import { RUN_FOLDER } from '../settings/settings.js';
import type { Scratch } from './scratch.js';

const entry = (name: string): URL => new URL(`../../fixtures/child-run/${name}.js`, import.meta.url);

export const reporterFile = (): string => fileURLToPath(entry('reporter'));

interface ChildRun<News> {
  env: NodeJS.ProcessEnv;
  /** After a signal it gets nothing more, since the signal may be the cause of what follows. */
  onNews: (news: News) => void;
}

interface ChildEnd {
  /** The end of what Playwright printed, for a message. */
  output: string;
  /** What stopped the command before the run was over. */
  signal: NodeJS.Signals | undefined;
}

export const STOPPING: NodeJS.Signals[] = ['SIGINT', 'SIGTERM', 'SIGHUP'];

/** Runs `playwright test` with these arguments. The Playwright is the one that the file `near` would import. */
export async function runPlaywright<News>(
  near: string,
  args: string[],
  { env, onNews, cwd }: ChildRun<News> & { cwd?: string },
): Promise<ChildEnd> {
  const cli = createRequire(near).resolve('@playwright/test/cli');
  const child = spawn(process.execPath, [cli, 'test', ...args], {
    cwd,
    env,
    stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
  });
  let output = '';
  let signal: NodeJS.Signals | undefined;
  for (const stream of [child.stdout, child.stderr])
    stream?.setEncoding('utf8').on('data', (text: string) => (output = (output + text).slice(-20_000)));
  child.on('message', (news) => signal || onNews(news as News));
  const stop = (received: NodeJS.Signals): void => {
    signal ??= received;
    // Playwright ends its tests and their processes on this signal, and then the folder can go.
    child.kill('SIGINT');
  };
  for (const name of STOPPING) process.on(name, stop);
  await once(child, 'close');
  for (const name of STOPPING) process.off(name, stop);
  return { output: stripAnsi(output).trim(), signal };
}

/**
 * Runs a plugin that has no config and no tests. `fixtures/child-run/<command>.ts` makes both from `job`. The spec file
 * calls `test` itself, so that the report shows the tests under its name.
 */
export async function runJob<News>(
  command: 'check' | 'eval',
  job: object,
  scratch: Scratch,
  { env, onNews }: ChildRun<News>,
): Promise<ChildEnd> {
  const [from, given, folders] = [entry(command).href, job, scratch].map((value) => JSON.stringify(value));
  const files = {
    'playwright.config.mjs': `import { config } from ${from};\nexport default config(${given}, ${folders});\n`,
    'plugin.spec.mjs': `import { declare } from ${from};\ndeclare(${given}, (test, title, body) => test(title, body));\n`,
  };
  for (const [name, text] of Object.entries(files))
    fs.outputFileSync(path.join(scratch.configDir, name), text);
  // Nothing here is TypeScript, and its loader would take as long as the rest of each start.
  const own = {
    ...env,
    E2E_RUNS_DIR: env['E2E_RUNS_DIR'] || scratch.runsDir,
    [RUN_FOLDER]: path.join(scratch.root, 'shared'),
    PW_DISABLE_TS_ESM: '1',
  };
  const { output, signal } = await runPlaywright(import.meta.url, [], {
    cwd: scratch.configDir,
    env: own,
    onNews,
  });
  return { output: output.slice(-2000), signal };
}
