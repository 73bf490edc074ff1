#!/usr/bin/env node
import path from 'node:path';
import { Command, CommanderError } from 'commander';
import { annotation, isUnderActions, pathsInRepository } from '../child-run/actions.js';
import { describeChecks, doctor } from '../doctor/doctor.js';
import { EVAL_OPTIONS } from '../evals/plan.js';
import { FileError } from '../files/file-error.js';
import { init, type InitOptions } from '../init/init.js';
import { ownPackage } from '../init/origin.js';
import { unlistedAdvice } from '../init/projects.js';
import { install } from '../releases/install.js';
import { readRunSettings } from '../settings/settings.js';
import { messageOf } from '../text/json.js';
import { inert } from '../text/printable.js';
import { bisectCommand, type BisectFlags } from './bisect.js';
import { checkCommand, type CheckFlags, shardIn } from './check.js';
import { clean } from './clean.js';
import { codegenCommand } from './codegen.js';
import { evalCommand, type EvalFlags } from './eval.js';
import { listIn, numberOf, withPluginOptions } from './options.js';

const rootDir = process.cwd();

const print = (lines: string[]): void => console.log(lines.join('\n'));
const exitWith = (code: number): void => void (process.exitCode = code);

const program = new Command('fleetwright')
  .version(ownPackage().version, '--version')
  .enablePositionalOptions()
  .showHelpAfterError('For the usage, add --help.')
  .addHelpText('after', '\nTests are run with: npx playwright test')
  .exitOverride();

withPluginOptions(program.command('check'))
  .description('test a plugin or a skill on each installed agent CLI, with no config and no test')
  .option('--strict', 'fail on warnings too')
  .option('--sarif <file>', 'write the findings as SARIF')
  .option('--changed <ref>', 'only the plugins that differ from this git commit')
  .option('--shard <i/n>', 'only one share of the plugins, such as 1/3', shardIn)
  .action((dir: string, flags: CheckFlags) => checkCommand(dir, flags).then(exitWith));

withPluginOptions(program.command('eval'))
  .description(
    "run a plugin's own eval files, with and without it; E2E_LLM=record spends tokens, mock only reads",
  )
  .option(
    '--runs <n>',
    'how often each case runs; by default what its file says, or 3',
    numberOf(EVAL_OPTIONS.runs),
  )
  .option('--threshold <0..1>', 'the least score that passes', numberOf(EVAL_OPTIONS.threshold))
  .option('--case <text>', 'only the cases that have this in their name')
  .option('--allow-hosts <a,b>', 'the hosts that programs may reach; by default none', listIn)
  .action((dir: string, flags: EvalFlags) => evalCommand(dir, flags).then(exitWith));

program
  .command('bisect')
  .description('find the first release of an agent CLI on which check, or a command, fails')
  .usage('<agent> --good <version> --bad <version> [options] [-- <command...>]')
  .argument('<agent>', 'the agent CLI')
  .argument('[command...]', 'what to run in the place of check, after --')
  .requiredOption('--good <version>', 'a release on which it passes')
  .requiredOption('--bad <version>', 'a later one on which it fails, or latest')
  .option('--dir <dir>', 'the folder to check; by default the current one')
  .option('--strict', 'count a warning of check as a failure')
  .option('--no-sandbox', "run the plugin's code unconfined")
  .action((agent: string, command: string[], flags: BisectFlags) =>
    bisectCommand(agent, command, flags).then(exitWith),
  );

program
  .command('init')
  .description('write a CI workflow, with a fleetwright.yaml for a plugin, or else a config and a first test')
  .argument(
    '[names...]',
    "the agent CLIs to test on; by default the project's program, else the installed CLIs",
  )
  .option('--program <file>', 'the built program to test')
  .option('--provider', 'write a provider for the program too, to fill in')
  .option('--tests', 'give a plugin a Playwright project too')
  .action(async (named: string[], options: InitOptions) => print(await init(rootDir, { ...options, named })));

program
  .command('codegen')
  .description(
    "use an agent CLI, the config's program or any command in a fresh workspace, and get the session as a test",
  )
  .usage('-o <file> [--no-sandbox] [--agent <name> | -- <command...>]')
  .argument('[command...]', 'the command to start, after --')
  .option('-o, --output <file>', 'the spec file to write')
  .option('--agent <name>', 'the agent CLI to start: a built-in one, or a provider of the config')
  .option('--no-sandbox', "run a live model's commands unconfined")
  .action(
    async (
      command: string[],
      { output, agent, sandbox }: { output?: string; agent?: string; sandbox: boolean },
    ) =>
      print(await codegenCommand({ rootDir, output, agent, command, sandbox: sandbox ? undefined : false })),
  );

program
  .command('install')
  .description('put agent CLIs from npm in E2E_AGENTS_DIR, by default ~/.cache/fleetwright/agents')
  .argument('[names...]', 'each as NAME or NAME@VERSION')
  .action(async (names: string[]) => {
    if (!(await install(names, readRunSettings(), console.log))) return exitWith(1);
    for (const advice of unlistedAdvice(names, rootDir)) console.log(advice);
  });

program
  .command('doctor')
  .description("check Node, the pty, git, the variables, and the config's program and agent CLIs")
  .option('-c, --config <file>', 'the Playwright config; by default the one in this folder')
  .option('--json', 'print the results as JSON')
  .action(async ({ config, json }: { config?: string; json?: boolean }) => {
    const checks = await doctor(rootDir, config && path.resolve(config));
    const ok = checks.every(({ status }) => status !== 'error');
    console.log(json ? JSON.stringify({ ok, checks }, null, 2) : describeChecks(checks));
    exitWith(ok ? 0 : 1);
  });

program
  .command('clean')
  .description('remove the folders and processes of killed runs')
  .option('--kept', 'also the workspaces that were kept on purpose')
  .action(async ({ kept }: { kept?: boolean }) => print(await clean(rootDir, !!kept)));

try {
  await program.parseAsync(process.argv.length > 2 ? process.argv.slice(2) : ['--help'], { from: 'user' });
} catch (error) {
  // The library has printed its own errors, and throws after the help too.
  if (!(error instanceof CommanderError)) console.error(inert(messageOf(error)));
  if (error instanceof FileError && isUnderActions()) {
    const { file, line, problem: message } = error;
    console.error(
      annotation({
        level: 'error',
        title: 'fleetwright',
        message,
        line,
        file: pathsInRepository(path.dirname(file))(path.basename(file)),
      }),
    );
  }
  exitWith(error instanceof CommanderError && error.exitCode === 0 ? 0 : 2);
}
