import path from 'node:path';

/** Everything that the runner's environment decides. No other file reads `process.env`. */
export interface Settings {
  /** Keep workspaces after the test. */
  keepArtifacts: boolean;
  /** Where workspaces are made, when not in `.e2e-runs` beside the config. */
  runsDir: string | undefined;
  /** Values that must appear in nothing that a test reads or a report holds. */
  secrets: string[];
  /** The only variables that a child takes from the runner. */
  inherited: Record<string, string>;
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

  return {
    keepArtifacts: isOn('KEEP_E2E_ARTIFACTS'),
    runsDir: pathIn('E2E_RUNS_DIR'),
    secrets: Object.values(pick(KEY_VARIABLES)).filter((key) => key.length >= SHORTEST_KEY),
    inherited: pick(INHERITED),
    pathIn,
  };
}

/** `feature-no-hang` as it is spelled inside a variable's name: `FEATURE_NO_HANG`. */
export function variablePart(name: string): string {
  return name
    .toUpperCase()
    .replace(/[^\p{L}\p{N}]+/gu, '_')
    .replace(/^_|_$/g, '');
}
