// The two ways in which `bisect` judges a release: by `check`, or by a command of the user's.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { stripAnsi } from '../libraries/lazy.js';
import type { Severity } from '../check/finding.js';
import { describeFinding } from '../check/report/console.js';
import { groupsOf } from '../check/report/groups.js';
import { standingOf } from '../check/result.js';
import { check } from '../check/run-all.js';
import type { PluginRequest } from '../child-run/request.js';
import { commandLine, resolveCommand } from '../process/command.js';
import { readRunSettings } from '../settings/settings.js';
import { plain } from '../text/printable.js';
import type { Standing } from './search.js';

/** `said` is the findings or the output that show why it is not good. */
export interface Judged {
  standing: Standing;
  said: string;
}

/** `env` leads to the release under the agent's plain name. */
export type Trial = (env: NodeJS.ProcessEnv, stop: AbortSignal) => Promise<Judged>;

/** As with `git bisect run`. */
const CANNOT_JUDGE = 125;
/** Of a longer output, the start and the end are kept. */
const KEPT_OUTPUT = 10_000;

export const byCheck =
  (request: PluginRequest, isStrict: boolean): Trial =>
  async (env) => {
    const { results } = await check({ ...request, settings: readRunSettings(env) });
    const findings = (...severities: Severity[]) =>
      severities.flatMap((severity) => groupsOf(results, severity)).map(({ finding }) => finding);
    const standing = standingOf(results, isStrict);
    const shown =
      standing === 'unchecked'
        ? findings('skip')
        : isStrict
          ? findings('error', 'warning')
          : findings('error');
    const isUnjudged =
      standing === 'unchecked' ||
      shown.some(({ code }) => code === 'cli-broken' || code === 'check-unfinished');
    return {
      standing: isUnjudged ? 'unjudged' : standing === 'passed' ? 'good' : 'bad',
      said: shown.map((finding) => describeFinding(finding)).join('\n\n'),
    };
  };

export const byCommand =
  (file: string, args: string[], cwd: string): Trial =>
  async (env, stop) => {
    const searchPath = [env['PATH'], path.dirname(process.execPath)].join(path.delimiter);
    const command = resolveCommand({ file, args }, cwd, searchPath);
    // Playwright would serve the report of a failure, and wait.
    const child = spawn(command.file, command.args, {
      cwd,
      env: { ...env, PLAYWRIGHT_HTML_OPEN: 'never' },
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    let output = '';
    const hear = (text: string): void => {
      output += text;
      if (output.length > 2 * KEPT_OUTPUT)
        output = `${output.slice(0, KEPT_OUTPUT)}\n…\n${output.slice(3 - KEPT_OUTPUT)}`;
    };
    for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', hear);
    const end = (): boolean => child.kill(stop.reason as NodeJS.Signals);
    stop.addEventListener('abort', end);
    const closed = once(child, 'close');
    await once(child, 'exit').finally(() => stop.removeEventListener('abort', end));
    // What it has left running may hold its output open.
    await Promise.race([closed, once(AbortSignal.timeout(1000), 'abort')]);
    for (const stream of [child.stdout, child.stderr]) stream.destroy();

    const { exitCode, signalCode } = child;
    const ending = signalCode ? `died of ${signalCode}` : `exited with code ${exitCode}`;
    return {
      standing: exitCode === 0 ? 'good' : exitCode === CANNOT_JUDGE ? 'unjudged' : 'bad',
      said: plain(
        `\`${commandLine(file, args)}\` ${ending}.\n${stripAnsi(output).replaceAll('\r', '')}`,
      ).trimEnd(),
    };
  };
