// The checks of `doctor` that depend on what a project runs.
import type { ProjectUse } from '../child-run/config-question.js';
import { liveTargets, type Targets } from '../model/live/targets.js';
import { mayUseLogin } from '../model/access.js';
import { adviceFor } from '../model/tools/faults.js';
import { commandLine, resolveCommand } from '../process/command.js';
import { checkProgram, type Program, resolveProgram } from '../process/program.js';
import type { Installed } from '../providers/installed.js';
import { locateCli } from '../providers/locate.js';
import { findLogin } from '../providers/login.js';
import type { Provider } from '../providers/provider.js';
import { labelOf, providerOf } from '../providers/registry.js';
import { askVersion, runAside } from '../scenario/version.js';
import { type RunSettings, spendsTokens } from '../settings/settings.js';
import { sandboxLack } from '../spawn/sandbox.js';
import { distinct, messageOf } from '../text/json.js';

/** `error` stops tests from running. `warning` only skips some tests. */
export interface Diagnosis {
  name: string;
  status: 'ok' | 'warning' | 'error';
  detail: string;
  fix?: string;
}

/** A check that passes with what `look` returns, and fails with the first line of what it throws. */
export async function diagnose(
  name: string,
  fix: string,
  look: () => string | Promise<string>,
): Promise<Diagnosis> {
  try {
    return { name, status: 'ok', detail: await look() };
  } catch (error) {
    return { name, status: 'error', detail: messageOf(error).split('\n')[0] ?? '', fix };
  }
}

function sandboxCheck({ inherited }: RunSettings, isAskedFor: boolean): Diagnosis {
  const lack = sandboxLack(inherited['PATH'] ?? '');
  if (!lack)
    return { name: 'sandbox', status: 'ok', detail: 'a program in it was refused a read and a write' };
  const detail = `none, since ${lack.reason}; a test that asks for one fails, and so does one on a live model`;
  return { name: 'sandbox', status: isAskedFor ? 'error' : 'warning', detail, fix: lack.fix };
}

/** A fault whose message ends in advice has that for its fix. */
function withOwnFix(found: Diagnosis): Diagnosis {
  const [, detail, fix] = /^(.*?)\. ([A-Z].*)$/.exec(found.detail) ?? [];
  return found.status !== 'ok' && detail ? { ...found, detail, fix } : found;
}

/** It does not start the program, which might do anything. */
async function programCheck(
  program: Program,
  rootDir: string,
  { inherited }: RunSettings,
): Promise<Diagnosis> {
  const found = await diagnose('program', 'Correct the `program` option.', () => {
    checkProgram(program, { addDoubt: () => undefined });
    const command = resolveProgram(program, rootDir);
    resolveCommand(command, rootDir, program.env?.['PATH'] ?? inherited['PATH'] ?? '');
    return `${command.file} is ready to start`;
  });
  return withOwnFix(found);
}

/** A probe that fails in an unknown way says nothing: an older version may not have its arguments. */
async function ownSandboxCheck(
  provider: Provider,
  installed: Installed,
  settings: RunSettings,
): Promise<Diagnosis[]> {
  const probe = provider.cli?.sandboxProbe;
  if (!probe || installed.args) return [];
  const name = `${labelOf(provider)} sandbox`;
  const result = await runAside(provider, installed, probe, settings).catch(() => undefined);
  if (result?.exitCode === 0) return [{ name, status: 'ok', detail: 'its own sandbox starts' }];
  const detail = result && adviceFor(result.stdout + result.stderr, provider.tools?.faults);
  return detail ? [withOwnFix({ name, status: 'warning', detail })] : [];
}

async function cliCheck(
  provider: Provider,
  program: Program | undefined,
  rootDir: string,
  settings: RunSettings,
): Promise<Diagnosis[]> {
  const { cli } = provider;
  if (!cli) return [];
  const name = `${labelOf(provider)} CLI`;
  let skipped: Diagnosis | undefined;
  let installed: Installed | undefined;
  const result = await diagnose(
    name,
    `Correct its E2E_*_BIN variable, or remove that install and run \`${cli.install}\`.`,
    async () => {
      const located = locateCli(provider, rootDir, settings, program);
      if ('file' in located) {
        installed = located;
        const file = commandLine(located.file, located.args ?? []);
        // A team's build need not know --version, and might do anything.
        return located.args
          ? `${file} is ready to start`
          : `${await askVersion(provider, located, settings)} (${file})`;
      }
      const cause = located.cause.replace(`${cli.command} is `, '');
      skipped = { name, status: 'warning', detail: `${cause}, so its tests skip`, fix: located.fix };
      return '';
    },
  );
  if (installed && result.status === 'ok')
    return [result, ...(await ownSandboxCheck(provider, installed, settings))];
  return [skipped ?? (/is not built/.test(result.detail) ? withOwnFix(result) : result)];
}

async function authCheck(provider: Provider, settings: RunSettings): Promise<Diagnosis> {
  const name = `${labelOf(provider)} auth`;
  let found: Targets;
  try {
    found = await liveTargets(provider, settings);
  } catch (error) {
    const status = spendsTokens(settings.mode) ? 'error' : 'warning';
    return { name, status, detail: 'its variables do not fit', fix: messageOf(error) };
  }
  const ok = (detail: string): Diagnosis => ({ name, status: 'ok', detail });
  if ('targets' in found) {
    const { server, model, key } = found.targets[0] ?? {};
    if (server) return ok(`${server} has the model ${model}`);
    return ok(key ? 'an API key is set' : 'a local server needs no key');
  }
  const login =
    provider.auth && settings.mode !== 'ollama' && mayUseLogin(provider, settings)
      ? await findLogin(provider.name, provider.auth, [], settings)
      : undefined;
  if (login && 'env' in login) return ok('a login was found');
  const fix = [login?.missing, found.missing].filter(Boolean).join(' ');
  if (spendsTokens(settings.mode))
    return { name, status: 'warning', detail: 'none, so its tests are skipped', fix };
  return ok(`none, and none is needed under E2E_LLM=${settings.mode}`);
}

/** Checks the programs and the providers of these projects, each once. */
export async function projectChecks(
  projects: ProjectUse[],
  rootDir: string,
  given: RunSettings,
): Promise<Diagnosis[]> {
  const isSealed = projects.some(({ sandbox = spendsTokens(given.mode) }) => sandbox);
  const checks = [sandboxCheck(given, !!given.sandbox || isSealed)];
  const settings = { ...given, sandbox: false };
  for (const program of distinct(projects.flatMap(({ program }) => program ?? [])))
    checks.push(await programCheck(program, rootDir, settings));

  const providers = new Map<string, [Provider, Program | undefined]>();
  for (const { provider: named, program } of projects) {
    const found = await diagnose('provider', 'Correct the `provider` option.', () => {
      if (named) providers.set(labelOf(providerOf(named)), [providerOf(named), program]);
      return '';
    });
    if (found.status === 'error') checks.push(found);
  }
  for (const [provider, program] of providers.values())
    checks.push(
      ...(await cliCheck(provider, program, rootDir, settings)),
      await authCheck(provider, settings),
    );
  return checks;
}
