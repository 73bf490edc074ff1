// What `check` and `eval` have in common: their request, their choice of agents, and their last words.
import os from 'node:os';
import { commandLine } from '../process/command.js';
import { locateCli, variableOf } from '../providers/locate.js';
import type { Provider } from '../providers/provider.js';
import { providerOf, providers } from '../providers/registry.js';
import { asInstalled } from '../scenario/major.js';
import type { RunSettings } from '../settings/settings.js';
import { describeRefusal } from '../spawn/limits.js';
import { sandboxLack } from '../spawn/sandbox.js';

/** What `check` and `eval` are asked. */
export interface PluginRequest {
  dir: string;
  /** By default, all that are installed. */
  agents?: string[];
  /** Where the HTML report goes. By default a temp folder, so that the plugin's own stays as it is. */
  reportDir?: string;
  /** False runs the plugin's code unconfined even where there is a sandbox. */
  sandbox: boolean;
  /** Where CLIs are looked for. */
  rootDir: string;
  settings: RunSettings;
  /** Takes news of the progress. */
  say: (line: string) => void;
}

export interface ChosenAgents {
  /** `missing` is set for one that was named and is not installed. */
  agents: { provider: Provider; version?: string; missing?: string }[];
  /** They lead to the CLIs from a temp folder, where the project's own node_modules is out of sight. */
  variables: Record<string, string>;
}

export async function chooseAgents({
  agents: named,
  rootDir,
  settings,
  say,
}: PluginRequest): Promise<ChosenAgents> {
  const chosen: ChosenAgents = { agents: [], variables: {} };
  const absent: string[] = [];
  for (const given of [...new Set(named ?? Object.keys(providers))].map(providerOf)) {
    const provider = await asInstalled(given, rootDir, settings);
    const located = locateCli(provider, rootDir, settings);
    if ('file' in located) {
      chosen.agents.push({ provider, version: located.version });
      if (provider.major) chosen.variables[variableOf(provider)] ??= located.file;
      else if (!provider.version) chosen.variables[variableOf(provider)] = located.file;
    } else if (named) chosen.agents.push({ provider, missing: located.missing });
    else absent.push(located.cause);
  }
  if (absent.length > 0) say(`Left out: ${absent.join('; ')}. To add one: npx fleetwright install NAME`);
  return chosen;
}

/** How a command has ended, beside its results. */
export interface Conclusion {
  /** Missing when there is no HTML report worth keeping. */
  reportDir?: string;
  signal?: NodeJS.Signals;
  /** The agents that were named, and on which nothing could run. */
  lacking: string[];
  namedBy?: string;
}

export const exitCodeAfter = (signal: NodeJS.Signals): number => 128 + os.constants.signals[signal];

/** Says the last words, and gives the exit code. It is 0 only for a command that has done all that it was asked. */
export function conclude(
  { reportDir, signal, lacking, namedBy = '--agents' }: Conclusion,
  hasPassed: boolean,
  say: PluginRequest['say'],
): number {
  if (reportDir) say(`To see each run: ${commandLine('npx', ['playwright', 'show-report', reportDir])}`);
  if (lacking.length > 0) say(`Nothing could run on ${lacking.join(', ')}, which ${namedBy} names.`);
  if (!signal) return hasPassed && lacking.length === 0 ? 0 : 1;
  say(`Interrupted by ${signal}. What had not finished is not judged.`);
  return exitCodeAfter(signal);
}

/**
 * Whether a plugin's code is confined, which it is where that can be done. With no sandbox it throws under
 * `E2E_SANDBOX`, and for a live model unless `--no-sandbox` is given.
 */
export function isSealed({ sandbox, settings, say }: PluginRequest, isLive: boolean): boolean {
  const lack = sandbox || settings.sandbox ? sandboxLack(settings.inherited['PATH'] ?? '') : undefined;
  if (lack && settings.sandbox) throw lack;
  if (lack && isLive) throw new Error(describeRefusal(`${lack.reason}. ${lack.fix}`));
  if (lack) say(`The plugin's code runs as you, with no sandbox, since ${lack.reason}. ${lack.fix}`);
  return sandbox && !lack;
}

export const INTERRUPTED = 'the command was interrupted before this had finished.';
