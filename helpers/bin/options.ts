// The options that several commands have.
import path from 'node:path';
import { type Command, InvalidArgumentError } from 'commander';
import { checkReportDir } from '../child-run/report-folder.js';
import type { PluginRequest } from '../child-run/request.js';
import { readRunSettings } from '../settings/settings.js';
import type { Kind } from '../text/check.js';

export const listIn = (given: string): string[] => given.match(/[^\s,]+/g) ?? [];

export const numberOf =
  ({ accepts, wanted }: Pick<Kind, 'wanted'> & { accepts: (value: number) => boolean }) =>
  (given: string): number => {
    if (given.trim() && accepts(Number(given))) return Number(given);
    throw new InvalidArgumentError(`It must be ${wanted}.`);
  };

export interface PluginOptions {
  agents?: string[];
  json?: boolean;
  report?: string;
  sandbox: boolean;
}

export const withPluginOptions = (command: Command): Command =>
  command
    .showHelpAfterError('Give one folder, and separate agents with commas. For the usage, add --help.')
    .argument('[dir]', 'the folder of the plugin, the skill or the marketplace', '.')
    .option('--agents <a,b>', 'the agent CLIs to run on; by default all that are installed', listIn)
    .option('--json', 'print the results as JSON')
    .option('--report <dir>', 'where the HTML report goes; by default a temp folder')
    .option('--no-sandbox', "run the plugin's code unconfined");

export function pluginRequest(dir: string, { agents, report, sandbox }: PluginOptions): PluginRequest {
  const reportDir = report === undefined ? undefined : path.resolve(report);
  if (reportDir) checkReportDir(reportDir);
  const settings = readRunSettings();
  return {
    dir: path.resolve(dir),
    agents,
    reportDir,
    sandbox,
    rootDir: process.cwd(),
    settings,
    say: console.error,
  };
}

/** GitHub's runner would take `##[` in a text for a command. */
export const printJson = (report: object): void =>
  console.log(JSON.stringify(report, null, 2).replaceAll('##[', '#\\u0023['));
