import os from 'node:os';
import path from 'node:path';
import { isLocal } from './local-address.js';
import { FLEET_WORKFLOW_PROVIDERS, FEATURE_OPT_IN, TOKEN_CAP } from './suite-names.js';
import { Variables } from './variables.js';
import { type VendorName, VENDORS } from './vendors.js';

/** What answers model requests, from `E2E_LLM`. */
export type Mode = 'mock' | 'ollama' | 'cloud' | 'record' | 'replay';

const MODES: Mode[] = ['mock', 'ollama', 'cloud', 'record', 'replay'];

/** Whether a real model answers in this mode. */
export function spendsTokens(mode: Mode): boolean {
  return mode !== 'mock' && mode !== 'replay';
}

/** What the runner's environment decides for any program. Only `settings/` reads `process.env`. */
export interface RunSettings {
  mode: Mode;
  /** The upstream under `cloud` and `record`. */
  cloud: { vendor?: VendorName; baseUrl?: string; model?: string };
  ollama: { host: string; model: string };
  /** The most tokens that the whole run may spend. */
  runCap: number | undefined;
  /** The most dollars that it may spend on real models. */
  runCapUsd?: number;
  /** Which `@workflow` tests may spend real tokens. */
  workflows: {
    /** The variable that opts in, when one is on. */
    optIn: string | undefined;
    /** `undefined` for all. */
    providers: string[] | undefined;
  };
  /** The token caps that are set, by the name of their variable. */
  tokenCaps: Map<string, number>;
  /** The folder that the workers of this run share, once it has been named. */
  runFolder: string | undefined;
  /** Confine every program, whatever the `sandbox` option says. */
  sandbox?: boolean;
  /** Where programs on Node write their coverage, as under c8. */
  coverageDir?: string;
  /** Playwright's `--debug` is on. */
  debug?: boolean;
  /** Keep workspaces after the test. */
  keepArtifacts: boolean;
  /** Where workspaces are made, when not in `.e2e-runs` beside the config. */
  runsDir: string | undefined;
  /** Where `fleetwright install` puts agent CLIs. */
  agentsDir: string;
  /** Values that must appear in nothing that a test reads or a report holds. */
  secrets: string[];
  /** The only variables that a child takes from the runner. */
  inherited: Record<string, string>;
  /** The runner's whole environment, for auth checks. No subject gets it. */
  runnerEnv: NodeJS.ProcessEnv;
  /** The path in a variable such as `E2E_CLAUDE_BIN`, made absolute. */
  pathIn(variable: string): string | undefined;
}

const INHERITED = ['PATH', 'PATHEXT', 'SystemRoot', 'SystemDrive', 'windir', 'ComSpec', 'ProgramFiles'];
/** Holds the key for the server in `E2E_BASE_URL`. */
export const OWN_KEY_VARIABLE = 'E2E_API_KEY';
export const RUN_FOLDER = 'FLEETWRIGHT_RUN_FOLDER';
/** Settled once, since a test may give its worker another home. */
const AGENTS_DIR = path.join(os.homedir(), '.cache', 'fleetwright', 'agents');

/** Reads and validates the runner's variables. Throws on the first bad one, naming it and the fix. */
export function readRunSettings(env: NodeJS.ProcessEnv = process.env): RunSettings {
  const variables = new Variables(env);
  const mode = variables.oneOf('E2E_LLM', MODES) ?? 'mock';
  // Other tools use the upstreams' names too, so they are looked at only in the modes that need them.
  const ollamaHost = withOllamaDefaults((mode === 'ollama' && variables.text('OLLAMA_HOST')) || 'localhost');

  const tokenCaps = new Map<string, number>();
  for (const name of Object.keys(env).filter((name) => TOKEN_CAP.test(name) && env[name]?.trim())) {
    tokenCaps.set(name, variables.count(name) ?? 0);
  }

  return {
    mode,
    cloud: mode === 'cloud' || mode === 'record' ? readCloud(variables) : {},
    ollama: {
      host: variables.address('OLLAMA_HOST', ollamaHost),
      model: variables.text('OLLAMA_MODEL') ?? 'llama3.2',
    },
    runCap: variables.count('E2E_RUN_MAX_TOKENS'),
    runCapUsd: variables.dollars('E2E_RUN_MAX_USD'),
    workflows: readWorkflows(variables),
    tokenCaps,
    runFolder: variables.path(RUN_FOLDER),
    runnerEnv: env,
    sandbox: variables.isOn('E2E_SANDBOX'),
    coverageDir: variables.path('NODE_V8_COVERAGE'),
    // Read as Playwright reads it, where `console` opens no inspector.
    debug: !['0', 'false', 'console'].includes(variables.text('PWDEBUG') ?? '0'),
    keepArtifacts: variables.isOn('KEEP_E2E_ARTIFACTS'),
    runsDir: variables.path('E2E_RUNS_DIR'),
    agentsDir: variables.path('E2E_AGENTS_DIR') ?? AGENTS_DIR,
    secrets: variables.keys([
      OWN_KEY_VARIABLE,
      ...Object.values(VENDORS).flatMap((vendor) => vendor.keyVariables),
    ]),
    inherited: variables.pick(INHERITED),
    pathIn: (name) => variables.path(name),
  };
}

function readCloud(variables: Variables): RunSettings['cloud'] {
  const vendors = Object.keys(VENDORS) as VendorName[];
  const given = variables.text('E2E_BASE_URL');
  let vendor = variables.oneOf('E2E_VENDOR', vendors);
  const baseUrl = given && variables.address('E2E_BASE_URL', given);
  const withKey = vendors.filter((name) => VENDORS[name].keyVariables.some((key) => variables.text(key)));
  // A local server may have all the APIs.
  const needsVendor = !!baseUrl && !isLocal(baseUrl);
  if (needsVendor && withKey.length === 1) vendor ??= withKey[0];
  if (!baseUrl && variables.text(OWN_KEY_VARIABLE))
    throw new Error(
      `${OWN_KEY_VARIABLE} is set without E2E_BASE_URL. Set that to the server which the key is for.`,
    );
  if (needsVendor && !vendor) {
    throw new Error(
      'E2E_BASE_URL is set without E2E_VENDOR. Set that to anthropic, openai or google, to say which API it has.',
    );
  }
  return { vendor, baseUrl, model: variables.text('E2E_MODEL') };
}

function readWorkflows(variables: Variables): RunSettings['workflows'] {
  const [optIn] = ['E2E_RUN_WORKFLOWS', FEATURE_OPT_IN]
    .filter((name) => variables.isOn(name))
    .map((name) => variables.spelling(name));
  const listed = variables
    .text('E2E_PROVIDERS')
    ?.toLowerCase()
    .match(/[^\s,]+/g);
  return {
    optIn,
    providers: listed ?? (optIn === 'E2E_RUN_WORKFLOWS' ? undefined : FLEET_WORKFLOW_PROVIDERS),
  };
}

/** The settings as if none of our variables were set. */
export function defaultSettings(): RunSettings {
  return readRunSettings(Object.fromEntries(INHERITED.map((name) => [name, process.env[name]])));
}

/** Ollama's own variable may leave out the scheme and the port. */
function withOllamaDefaults(given: string): string {
  // A server that listens on all addresses is dialled on loopback.
  const host = given.replace(/(?<=^|\/\/)(0\.0\.0\.0|\[::\])(?=[:/]|$)/, '127.0.0.1');
  if (host.includes('://')) return host;
  return `http://${host.replace(/^(?=:)/, 'localhost')}${/:\d+\/?$/.test(host) ? '' : ':11434'}`;
}

/** The runner's variables, for a tool that acts as the user. */
export function runnerEnvironment(): NodeJS.ProcessEnv {
  return process.env;
}

/** The file that GitHub Actions shows as a step's summary. */
export function summaryFile(): string | undefined {
  return process.env['GITHUB_STEP_SUMMARY'] || undefined;
}

/** CI services set `CI`. */
export function isCi(): boolean {
  return !/^(0|false|)$/i.test(process.env['CI'] ?? '');
}

/** How wide a table may be. In a log, which has no width, `COLUMNS` sets it. */
export function consoleWidth(): number {
  return process.stdout.columns || Number(process.env['COLUMNS']) || 100;
}

/** Hands the run's folder to the workers that this process will start. */
export function shareRunFolder(folder: string): void {
  process.env[RUN_FOLDER] = folder;
}
