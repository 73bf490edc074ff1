import { isDeepStrictEqual } from 'node:util';
import { semver } from '../libraries/lazy.js';
import { claude } from './claude/index.js';
import { codex } from './codex/index.js';
import { copilot } from './copilot/index.js';
import { defineProvider } from './define.js';
import { gemini } from './gemini/index.js';
import { opencode } from './opencode/index.js';
import { opencode2 } from './opencode2/index.js';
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

/** The CLIs whose major versions are different programs, each with a description of its own. The oldest comes first. */
const MAJORS = new Map([[opencode.name, [opencode, opencode2]]]);

/** The major version that a description is tested with. */
export const majorOf = ({ cli }: Provider): number => parseInt(cli?.npm?.tested ?? '');

/** The same description, for no other major version than that. */
export const atItsMajor = <Given extends Provider>(provider: Given): Given => ({
  ...provider,
  major: majorOf(provider),
});

/** The descriptions of a built-in CLI that has several. A provider that the user has changed has none. */
export function majorsOf(provider: Provider): CliProvider[] {
  const all = MAJORS.get(provider.name) ?? [];
  const unpinned = ({ version, major, ...description }: Provider): Provider => description;
  return all.some((one) => isDeepStrictEqual(unpinned(one), unpinned(provider))) ? all : [];
}

/** The description that fits a version or a range, where the CLI has several. */
export function describing(provider: Provider, version: string | undefined): CliProvider | undefined {
  const all = majorsOf(provider);
  const lowest = all.length > 0 && version && semver.validRange(version) && semver.minVersion(version);
  return lowest ? (all.findLast((one) => majorOf(one) <= lowest.major) ?? all[0]) : undefined;
}

/** Takes `NAME`, `NAME@MAJOR` or `NAME@VERSION` apart. `advice` ends the message for an unknown name. */
export function builtIn(given: string, advice = ''): { provider: CliProvider; version: string | undefined } {
  const [, name = '', version] = /^(@?[^@]*)(?:@(.*))?$/s.exec(given) ?? [];
  const provider = BUILT_IN_PROVIDERS.find((known) => known.name === name);
  if (!provider)
    throw new Error(`Unknown provider "${name}". Use one of ${Object.keys(providers).join(', ')}${advice}.`);
  const own = describing(provider, version);
  return own && version === String(majorOf(own))
    ? { provider: atItsMajor(own), version: undefined }
    : { provider: own ?? provider, version };
}

export function providerOf(given: string | Provider): Provider {
  if (typeof given !== 'string') return defineProvider(given);
  const { provider, version } = builtIn(given, ', or pass the result of defineProvider()');
  return version === undefined ? provider : defineProvider({ ...provider, version });
}

/** The version or the major version that its CLI must have. */
export const pinOf = ({ version, major }: Provider): string | undefined => version ?? major?.toString();

/** `claude`, `claude@2.1.300` or `opencode@2`. */
export function labelOf(provider: Provider): string {
  return [provider.name, pinOf(provider)].filter(Boolean).join('@');
}

/** The other way: `claude` for all. */
export const nameIn = (label: string): string => label.replace(/@.*/s, '');
