// The command line of `fleetwright bisect`.
import path from 'node:path';
import { readTerms } from '../check/promises/read.js';
import { STOPPING } from '../child-run/playwright.js';
import { exitCodeAfter } from '../child-run/request.js';
import { withScratch } from '../child-run/scratch.js';
import { findPlugins } from '../plugin/find.js';
import { atItsMajor, builtIn, describing, labelOf } from '../providers/registry.js';
import { bisect } from '../releases/bisect.js';
import { rangeOf } from '../releases/range.js';
import { byCheck, byCommand } from '../releases/trials.js';
import { pluginRequest } from './options.js';

export interface BisectFlags {
  good: string;
  bad: string;
  dir?: string;
  strict?: boolean;
  sandbox: boolean;
}

/** Gives the exit code. */
export async function bisectCommand(
  agent: string,
  [file, ...args]: string[],
  flags: BisectFlags,
): Promise<number> {
  const { provider: named, version } = builtIn(agent);
  // Each major version has a package of its own, and `check` must try no other.
  const own = named.major ? named : describing(named, flags.good);
  const provider = own ? atItsMajor(own) : named;
  const { name } = provider;
  if (version !== undefined)
    throw new Error(`Name the agent as ${name}, and its releases with --good and --bad.`);
  if (file !== undefined && (flags.dir !== undefined || flags.strict || !flags.sandbox))
    throw new Error(
      '--dir, --strict and --no-sandbox are for `check`. Leave them out where you give a command.',
    );
  const request = pluginRequest(flags.dir ?? '.', { agents: [labelOf(provider)], sandbox: flags.sandbox });
  const { dir, rootDir, settings } = request;
  if (file === undefined) {
    readTerms(dir);
    const { lack } = findPlugins(dir, provider);
    if (lack) throw new Error(`${lack}. Name another agent, or give a command after --.`);
  }
  const range = await rangeOf(provider, flags, settings);

  const told = new Set<string>();
  const sayOnce = (line: string): void => void (told.has(line) || (told.add(line), request.say(line)));
  const stopping = new AbortController();
  const stop = (signal: NodeJS.Signals): void => stopping.abort(signal);
  for (const signal of STOPPING) process.on(signal, stop);
  try {
    const { isFound, words } = await withScratch('bisect', ({ root, reportDir }) => {
      const trial =
        file === undefined
          ? byCheck({ ...request, reportDir, say: sayOnce }, !!flags.strict)
          : byCommand(file, args, rootDir);
      const folder = path.join(root, 'releases');
      return bisect({ provider, range, trial, settings, folder, stop: stopping.signal, say: console.log });
    });
    console.log(`\n${words}`);
    return isFound ? 0 : 1;
  } catch (error) {
    if (!stopping.signal.aborted) throw error;
    const signal = stopping.signal.reason as NodeJS.Signals;
    request.say(`Interrupted by ${signal}. To go on, give the last good and the last bad release above.`);
    return exitCodeAfter(signal);
  } finally {
    for (const signal of STOPPING) process.off(signal, stop);
  }
}
