import path from 'node:path';
import { type VendorName, VENDORS } from './vendors.js';

const MODES = ['mock', 'ollama', 'cloud', 'record', 'replay'] as const;

/** What answers model requests, from `E2E_LLM`. */
export type Mode = (typeof MODES)[number];

/** Whether a real model answers in this mode. */
export function spendsTokens(mode: Mode): boolean {
  return mode !== 'mock' && mode !== 'replay';
}

/** Everything that the runner's environment decides. No other file reads `process.env`. */
export interface Settings {
  mode: Mode;
  /** The upstream under `cloud` and `record`. */
  cloud: { vendor?: VendorName; baseUrl?: string; model?: string };
  ollama: { host: string; model: string };
  /** The most tokens that the whole run may spend. */
  runCap: number | undefined;
  /** The variable that opts in to `@workflow` tests on real tokens, when one is on. */
  workflowGate: string | undefined;
  /** The providers that run `@workflow` tests on real tokens. */
  workflowProviders: string[];
  /** How long a `/feature` run may take, when that is set. */
  featureTimeoutMs: number | undefined;
  /** The token caps that are set, by the name of their variable. */
  tokenCaps: Map<string, number>;
  /** The folder that the workers of this run share, once it has been named. */
  runFolder: string | undefined;
  /** Keep workspaces after the test. */
  keepArtifacts: boolean;
  /** Where workspaces are made, when not in `.e2e-runs` beside the config. */
  runsDir: string | undefined;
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

const KEY_VARIABLES = [
  'ANTHROPIC_API_KEY',
  'ANTHROPIC_AUTH_TOKEN',
  'CLAUDE_CODE_OAUTH_TOKEN',
  'OPENAI_API_KEY',
  'CODEX_API_KEY',
  'GOOGLE_AI_API_KEY',
  'GOOGLE_API_KEY',
  'GEMINI_API_KEY',
  'COPILOT_GITHUB_TOKEN',
  'COPILOT_PROVIDER_API_KEY',
  'GH_TOKEN',
  'GITHUB_TOKEN',
];

/** A shorter value is a placeholder such as `dummy`, and masking it would garble ordinary output. */
const SHORTEST_KEY = 8;

const SWITCH_VALUES = new Map([
  ['1', true],
  ['true', true],
  ['0', false],
  ['false', false],
]);

const WORKFLOW_GATES = ['AGENTS_FLEET_E2E_RUN_WORKFLOWS', 'AGENTS_FLEET_E2E_RUN_FEATURE'];
const TOKEN_CAP = /^AGENTS_FLEET_E2E_(.+_)?MAX_(TOTAL|INPUT|OUTPUT)_TOKENS$/;
const WHOLE_NUMBER = /^(\d+|\d{1,3}(_\d{3})+|\d{1,3}(,\d{3})+)$/;
const RUN_FOLDER = 'FLEETWRIGHT_RUN_FOLDER';
/** Node fires a longer timer at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Reads and validates the runner's variables. Throws on the first bad one, naming it and the fix. */
export function readSettings(env: NodeJS.ProcessEnv = process.env): Settings {
  const text = (name: string): string | undefined => env[name]?.trim() || undefined;

  const pathIn = (name: string): string | undefined => {
    const value = text(name);
    return value && path.resolve(value);
  };

  const isOn = (name: string): boolean => {
    const value = SWITCH_VALUES.get(text(name)?.toLowerCase() ?? '0');
    if (value === undefined) {
      throw new Error(`${name} is "${env[name]}". Set it to 1, true, 0 or false, or leave it empty.`);
    }
    return value;
  };

  const pick = (names: string[]): Record<string, string> =>
    Object.fromEntries(names.flatMap((name) => (text(name) ? [[name, text(name) ?? '']] : [])));

  const count = (name: string, least: number, most: number): number | undefined => {
    const given = text(name);
    if (given === undefined) return undefined;
    const value = Number(given.replace(/[_,]/g, ''));
    if (WHOLE_NUMBER.test(given) && value >= least && value <= most) return value;
    throw new Error(
      `${name} is "${given}". Set it to a whole number from ${least} to ${most}, such as 50000, 50_000 or 50,000, or leave it empty.`,
    );
  };

  const oneOf = <Value extends string>(name: string, values: readonly Value[]): Value | undefined => {
    const given = text(name)?.toLowerCase();
    const value = values.find((known) => known === given);
    if (value || !given) return value;
    throw new Error(`${name} is "${env[name]}". Set it to one of ${values.join(', ')}, or leave it empty.`);
  };

  const address = (name: string, given: string): string => {
    if (/^https?:\/\//i.test(given) && URL.canParse(given)) return given.replace(/\/+$/, '');
    throw new Error(
      `${name} is "${env[name]}". Set it to a URL such as http://localhost:8080, or leave it empty.`,
    );
  };

  const mode = oneOf('E2E_LLM', MODES) ?? 'mock';
  const cloud: Settings['cloud'] = {};
  // Other tools use these names too, so they are looked at only in the modes that need them.
  if (mode === 'cloud' || mode === 'record') {
    const vendors = Object.keys(VENDORS) as VendorName[];
    const baseUrl = text('E2E_BASE_URL');
    cloud.vendor = oneOf('E2E_PROVIDER', vendors);
    cloud.baseUrl = baseUrl && address('E2E_BASE_URL', baseUrl);
    cloud.model = text('E2E_MODEL');
    const withKey = vendors.filter((name) => text(VENDORS[name].keyVariable));
    if (baseUrl && withKey.length === 1) cloud.vendor ??= withKey[0];
    if (baseUrl && !cloud.vendor) {
      throw new Error(
        'E2E_BASE_URL is set without E2E_PROVIDER. Set that to anthropic, openai or google, to say which key may go there.',
      );
    }
  }
  const ollamaHost = withOllamaDefaults((mode === 'ollama' && text('OLLAMA_HOST')) || 'localhost');

  const tokenCaps = new Map<string, number>();
  for (const name of Object.keys(env).filter((variable) => TOKEN_CAP.test(variable))) {
    const cap = count(name, 0, Number.MAX_SAFE_INTEGER);
    if (cap !== undefined) tokenCaps.set(name, cap);
  }

  return {
    mode,
    cloud,
    ollama: { host: address('OLLAMA_HOST', ollamaHost), model: text('OLLAMA_MODEL') ?? 'llama3.2' },
    runCap: count('E2E_RUN_MAX_TOKENS', 0, Number.MAX_SAFE_INTEGER),
    workflowGate: WORKFLOW_GATES.filter(isOn)[0],
    workflowProviders: text('AGENTS_FLEET_E2E_PROVIDERS')
      ?.toLowerCase()
      .match(/[^\s,]+/g) ?? ['copilot'],
    featureTimeoutMs: count('AGENTS_FLEET_E2E_FEATURE_TIMEOUT_MS', 1, LONGEST_TIMER_MS),
    tokenCaps,
    runFolder: pathIn(RUN_FOLDER),
    runnerEnv: env,
    keepArtifacts: isOn('KEEP_E2E_ARTIFACTS'),
    runsDir: pathIn('E2E_RUNS_DIR'),
    secrets: Object.values(pick(KEY_VARIABLES)).filter((key) => key.length >= SHORTEST_KEY),
    inherited: pick(INHERITED),
    pathIn,
  };
}

/** The settings as if none of our variables were set. */
export function defaultSettings(): Settings {
  return readSettings(Object.fromEntries(INHERITED.map((name) => [name, process.env[name]])));
}

/** Ollama's own variable may leave out the scheme and the port. */
function withOllamaDefaults(host: string): string {
  if (host.includes('://')) return host;
  return `http://${host.replace(/^(?=:)/, 'localhost')}${/:\d+\/?$/.test(host) ? '' : ':11434'}`;
}

/** The file that GitHub Actions shows as a step's summary. */
export function summaryFile(): string | undefined {
  return process.env['GITHUB_STEP_SUMMARY'] || undefined;
}

/** Hands the run's folder to the workers that this process will start. */
export function shareRunFolder(folder: string): void {
  process.env[RUN_FOLDER] = folder;
}

/** `feature-no-hang` as it is spelled inside a variable's name: `FEATURE_NO_HANG`. */
export function variablePart(name: string): string {
  return name
    .toUpperCase()
    .replace(/[^\p{L}\p{N}]+/gu, '_')
    .replace(/^_|_$/g, '');
}
