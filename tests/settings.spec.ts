import { defineProvider, expect, test } from 'fleetwright';
import { providerKeys } from '../helpers/providers/keys.js';
import { readRunSettings } from '../helpers/settings/settings.js';
import { resolveBudget } from '../helpers/tokens/budget.js';

const capUnder = (env) => resolveBudget({ names: ['no-hang'] }, readRunSettings(env))[0];

test('a cap works by either name, the general one wins, and its origin is the one that was set', () => {
  expect([
    capUnder({ E2E_MAX_TOTAL_TOKENS: '1' }),
    capUnder({ AGENTS_FLEET_E2E_MAX_TOTAL_TOKENS: '2' }),
    capUnder({ E2E_MAX_TOTAL_TOKENS: '4', AGENTS_FLEET_E2E_MAX_TOTAL_TOKENS: '3' }),
    capUnder({ E2E_MAX_TOTAL_TOKENS: '1', AGENTS_FLEET_E2E_NO_HANG_MAX_TOTAL_TOKENS: '5' }),
    capUnder({ E2E_NO_HANG_MAX_TOTAL_TOKENS: ' ', AGENTS_FLEET_E2E_NO_HANG_MAX_TOTAL_TOKENS: '6' }),
  ]).toMatchObject([
    { tokens: 1, origin: 'E2E_MAX_TOTAL_TOKENS' },
    { tokens: 2, origin: 'AGENTS_FLEET_E2E_MAX_TOTAL_TOKENS' },
    { tokens: 4, origin: 'E2E_MAX_TOTAL_TOKENS' },
    { tokens: 5, origin: 'AGENTS_FLEET_E2E_NO_HANG_MAX_TOTAL_TOKENS' },
    { tokens: 6, origin: 'AGENTS_FLEET_E2E_NO_HANG_MAX_TOTAL_TOKENS' },
  ]);
});

test('the vendor works by either name, and a bad one is refused by the name that was set', () => {
  const vendorUnder = (env) => readRunSettings({ E2E_LLM: 'cloud', ...env }).cloud.vendor;

  expect(vendorUnder({ E2E_PROVIDER: 'google' })).toBe('google');
  expect(vendorUnder({ E2E_PROVIDER: 'google', E2E_VENDOR: 'openai' })).toBe('openai');
  expect(() => vendorUnder({ E2E_PROVIDER: 'x' })).toThrow('E2E_PROVIDER is "x"');
  expect(() => vendorUnder({ E2E_VENDOR: 'x' })).toThrow('E2E_VENDOR is "x"');
});

test("the fleet suite's opt-ins keep to Copilot, and a list narrows any of them", () => {
  expect(
    [
      { E2E_RUN_WORKFLOWS: '1' },
      { AGENTS_FLEET_E2E_RUN_WORKFLOWS: '1' },
      { AGENTS_FLEET_E2E_RUN_FEATURE: '1', E2E_PROVIDERS: 'Pi, claude' },
      { E2E_RUN_WORKFLOWS: '1', E2E_PROVIDERS: 'pi' },
      { E2E_RUN_WORKFLOWS: '0', AGENTS_FLEET_E2E_RUN_WORKFLOWS: '1' },
    ].map((env) => readRunSettings(env).workflows),
  ).toEqual([
    { optIn: 'E2E_RUN_WORKFLOWS', providers: undefined },
    { optIn: 'AGENTS_FLEET_E2E_RUN_WORKFLOWS', providers: ['copilot'] },
    { optIn: 'AGENTS_FLEET_E2E_RUN_FEATURE', providers: ['pi', 'claude'] },
    { optIn: 'E2E_RUN_WORKFLOWS', providers: ['pi'] },
    { optIn: undefined, providers: ['copilot'] },
  ]);
});

test("the keys of every vendor and provider are secrets, a user's own too", () => {
  defineProvider({
    name: 'own',
    protocol: 'anthropic',
    connect: () => ({}),
    keyVariables: ['OWN_KEY_VARIABLE'],
    auth: { variables: ['OWN_TOKEN'], apiKey: 'OWN_API_KEY', fix: '' },
  });
  const names = `ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN CLAUDE_CODE_OAUTH_TOKEN OPENAI_API_KEY CODEX_API_KEY
    GOOGLE_AI_API_KEY GOOGLE_API_KEY GEMINI_API_KEY COPILOT_GITHUB_TOKEN COPILOT_PROVIDER_API_KEY GH_TOKEN
    GITHUB_TOKEN OWN_KEY_VARIABLE OWN_TOKEN OWN_API_KEY`.split(/\s+/);
  const env = Object.fromEntries(names.map((name) => [name, `value of ${name}`]));

  const all = { ...env, EDITOR: 'no secret at all' };

  const secrets = new Set([...readRunSettings(all).secrets, ...providerKeys(all)]);

  expect([...secrets].sort()).toEqual(Object.values(env).sort());
});
