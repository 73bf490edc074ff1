import { claude } from './claude/index.js';
import { codex } from './codex/index.js';
import { copilot } from './copilot/index.js';
import { defineProvider } from './define.js';
import { gemini } from './gemini/index.js';
import { opencode } from './opencode/index.js';
import { pi } from './pi/index.js';
import type { CliProvider, Provider } from './provider.js';
import { qwen } from './qwen/index.js';

/** The names of the built-in providers. */
export type ProviderName = 'claude' | 'copilot' | 'pi' | 'codex' | 'gemini' | 'opencode' | 'qwen';

/** The built-in providers by name. Spread one into `defineProvider` for a fork of its CLI. */
export const providers: Readonly<Record<ProviderName, CliProvider>> = Object.freeze({
  claude,
  copilot,
  pi,
  codex,
  gemini,
  opencode,
  qwen,
});

export const BUILT_IN_PROVIDERS: CliProvider[] = Object.values(providers);

/** Takes `NAME` or `NAME@VERSION` apart. `advice` ends the message for an unknown name. */
export function builtIn(given: string, advice = ''): { provider: CliProvider; version: string | undefined } {
  const [, name = '', version] = /^(@?[^@]*)(?:@(.*))?$/s.exec(given) ?? [];
  const provider = BUILT_IN_PROVIDERS.find((known) => known.name === name);
  if (provider) return { provider, version };
  throw new Error(`Unknown provider "${name}". Use one of ${Object.keys(providers).join(', ')}${advice}.`);
}

export function providerOf(given: string | Provider): Provider {
  if (typeof given !== 'string') return defineProvider(given);
  const { provider, version } = builtIn(given, ', or pass the result of defineProvider()');
  return version === undefined ? provider : defineProvider({ ...provider, version });
}

/** `claude`, or `claude@2.1.300`. */
export function labelOf({ name, version }: Provider): string {
  return version ? `${name}@${version}` : name;
}

/** The other way: `claude` for both. */
export const nameIn = (label: string): string => label.replace(/@.*/s, '');
