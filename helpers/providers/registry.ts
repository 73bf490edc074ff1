import { claude } from './claude.js';
import { codex } from './codex.js';
import { copilot } from './copilot.js';
import { gemini } from './gemini.js';
import { opencode } from './opencode.js';
import { pi } from './pi.js';
import { defineProvider, type Provider } from './provider.js';

/** The providers that can be given by name. */
export const BUILT_IN_PROVIDERS: Provider[] = [claude, copilot, pi, codex, gemini, opencode];

export function providerOf(given: string | Provider): Provider {
  if (typeof given !== 'string') return defineProvider(given);
  const provider = BUILT_IN_PROVIDERS.find(({ name }) => name === given);
  if (provider) return provider;
  const names = BUILT_IN_PROVIDERS.map(({ name }) => name).join(', ');
  throw new Error(
    `Unknown provider "${given}". Use one of ${names}, or pass the result of defineProvider().`,
  );
}
