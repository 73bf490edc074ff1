#!/usr/bin/env node
import { createRequire } from 'node:module';
import path from 'node:path';
import { parseArgs, type ParseArgsConfig } from 'node:util';
import { describeReport } from '../check/table.js';
import { readRunSettings } from '../settings/settings.js';
import { asObject, asString, messageOf } from '../text/json.js';
import { nearestNames } from '../text/pattern.js';
import { check } from '../check/run-all.js';
import { clean } from './clean.js';
import { codegen } from './codegen.js';
import { describeChecks, doctor } from '../doctor/doctor.js';
import { evalCommand } from './eval.js';
import { init } from '../init/init.js';
import { install } from './install.js';
import { conclude, type PluginRequest } from '../child-run/run.js';
import { unlistedAdvice } from '../init/projects.js';
import { checkReportDir } from '../child-run/report-folder.js';

const USAGE = `Usage: fleetwright <command>

  check [DIR] [--agents a,b] [--json] [--report DIR] [--no-sandbox]
                   test a plugin or a skill on each installed agent CLI, with no config and no test
  eval [DIR] [--agents a,b] [--json] [--report DIR] [--no-sandbox] [--runs N] [--threshold 0..1] [--case TEXT]
       [--allow-hosts a,b]
                   run a plugin's own eval files, with and without it; E2E_LLM=record spends tokens, mock only reads
  init [NAME…] [--program FILE]
                   write a config, a first test, ignore lines and a CI workflow; overwrites nothing.
                   They are for these agent CLIs, else for the project's program, else for the installed CLIs
  codegen -o FILE [--no-sandbox] (--agent NAME | -- COMMAND…)
                   use an agent CLI or any command in a fresh workspace, and get the session as a test
  install NAME[@VERSION]…
                   put agent CLIs from npm in E2E_AGENTS_DIR, by default ~/.cache/fleetwright/agents
  doctor [-c CONFIG] [--json]
                   check Node, the pty, git, the variables, and the config's program and agent CLIs
  clean [--kept]   remove the folders and processes of killed runs; --kept: those kept on purpose too
  --version        print fleetwright's version

Tests are run with: npx playwright test`;

interface Command {
  options?: ParseArgsConfig['options'];
  /** It takes words beside its options. */
  takesWords?: boolean;
  /** Gives the exit code. */
  run(rootDir: string, options: Record<string, unknown>, words: string[]): number | Promise<number>;
}

const SWITCH = { type: 'boolean' } as const;
const VALUE = { type: 'string' } as const;

function print(lines: string[]): 0 {
  console.log(lines.join('\n'));
  return 0;
}

const PLUGIN_OPTIONS = { agents: VALUE, report: VALUE, json: SWITCH, 'no-sandbox': SWITCH };

function pluginRequest(
  name: string,
  rootDir: string,
  options: Record<string, unknown>,
  words: string[],
): PluginRequest {
  if (words.length > 1)
    throw new Error(`${name} takes one folder, but it got ${words.join(', ')}. Separate agents with commas.`);
  const { agents, report: folder } = options;
  const reportDir = typeof folder === 'string' ? path.resolve(rootDir, folder) : undefined;
  if (reportDir) checkReportDir(reportDir);
  return {
    dir: path.resolve(rootDir, words[0] ?? '.'),
    agents: typeof agents === 'string' ? (agents.match(/[^\s,]+/g) ?? []) : undefined,
    reportDir,
    sandbox: !options['no-sandbox'],
    rootDir,
    settings: readRunSettings(),
    say: console.error,
  };
}

async function runCheck(rootDir: string, options: Record<string, unknown>, words: string[]): Promise<number> {
  const request = pluginRequest('check', rootDir, options, words);
  const { report, ...ending } = await check(request);
  const has = (wanted: string): boolean => report.checks.some(({ status }) => status === wanted);
  if (options['json']) console.log(JSON.stringify(report, null, 2));
  else if (report.checks.length > 0) console.log(`\n${describeReport(report)}`);
  if (!has('passed') && !has('failed')) console.error('Nothing was checked.');
  return conclude(ending, has('passed') && !has('failed'), request.say);
}

const COMMANDS = new Map<string, Command>([
  ['check', { options: PLUGIN_OPTIONS, takesWords: true, run: runCheck }],
  [
    'eval',
    {
      options: { ...PLUGIN_OPTIONS, runs: VALUE, threshold: VALUE, case: VALUE, 'allow-hosts': VALUE },
      takesWords: true,
      run: (rootDir, options, words) =>
        evalCommand(pluginRequest('eval', rootDir, options, words), options, process.argv.slice(3)),
    },
  ],
  [
    'init',
    {
      options: { program: VALUE },
      takesWords: true,
      run: (rootDir, { program }, names) => print(init(rootDir, names, readRunSettings(), asString(program))),
    },
  ],
  [
    'codegen',
    {
      options: { output: { ...VALUE, short: 'o' }, agent: VALUE, 'no-sandbox': SWITCH },
      takesWords: true,
      run: async (rootDir, { output, agent, 'no-sandbox': isUnconfined }, command) =>
        print(
          await codegen({
            rootDir,
            output: asString(output),
            agent: asString(agent) || undefined,
            command,
            sandbox: isUnconfined ? false : undefined,
          }),
        ),
    },
  ],
  [
    'install',
    {
      takesWords: true,
      async run(rootDir, _options, names) {
        if (!(await install(names, readRunSettings(), console.log))) return 1;
        for (const advice of unlistedAdvice(names, rootDir)) console.log(advice);
        return 0;
      },
    },
  ],
  [
    'clean',
    { options: { kept: SWITCH }, run: async (rootDir, { kept }) => print(await clean(rootDir, !!kept)) },
  ],
  [
    'doctor',
    {
      options: { json: SWITCH, config: { ...VALUE, short: 'c' } },
      async run(rootDir, { json, config }) {
        const checks = await doctor(rootDir, config ? path.resolve(rootDir, asString(config)) : undefined);
        const ok = checks.every(({ status }) => status !== 'error');
        console.log(json ? JSON.stringify({ ok, checks }, null, 2) : describeChecks(checks));
        return ok ? 0 : 1;
      },
    },
  ],
]);

async function main([name = '--help', ...args]: string[]): Promise<number> {
  // What follows -- is another program's.
  const own = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  if (name === 'help' || [name, ...own].some((word) => word === '--help' || word === '-h'))
    return print([USAGE]);
  if (name === '--version') {
    const manifest: unknown = createRequire(import.meta.url)('fleetwright/package.json');
    return print([asString(asObject(manifest)['version'])]);
  }
  const command = COMMANDS.get(name);
  if (!command) {
    throw new Error(
      `Unknown command "${name}"; did you mean "${nearestNames(name, [...COMMANDS.keys()], 1).join()}"?\n\n${USAGE}`,
    );
  }
  const { options, takesWords: allowPositionals } = command;
  const { values, positionals } = parseArgs({ args, options, allowPositionals });
  return command.run(process.cwd(), values, positionals);
}

try {
  process.exitCode = await main(process.argv.slice(2));
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 2;
}
