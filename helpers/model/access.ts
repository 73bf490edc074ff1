import { findLogin } from '../providers/login.js';
import type { Provider } from '../providers/provider.js';
import { type Settings, spendsTokens } from '../settings/settings.js';
import { cloudTargets, ollamaTargets, type Target } from './live/targets.js';
import type { RecordingPlace } from './recordings/format.js';

/** How a row reaches its model. */
export type Access =
  { kind: 'script' } | LiveAccess | { kind: 'replay'; recording: RecordingPlace } | DirectAccess | NoAccess;

/** The gateway passes requests on with a key that only it holds. */
export interface LiveAccess {
  kind: 'live';
  targets: Target[];
  /** Where to keep the run, under `record`. */
  recording: RecordingPlace | undefined;
}

/** The subject talks to its vendor on the user's login, past the gateway. */
export interface DirectAccess {
  kind: 'direct';
  /** The login's variables. Their values are secrets. */
  env: Record<string, string>;
  /** The only variables of the provider's connection that the subject still gets. */
  keeps: string[];
}

export interface NoAccess {
  kind: 'skip';
  /** The cause and the fix. */
  reason: string;
  /** With no provider and no gate against it, the test may never start a program. It is skipped once it needs to. */
  deferred?: boolean;
}

/** One test on one provider. */
export interface Row {
  provider: Provider | undefined;
  tags: string[];
  /** Where the provider's SDK must be found from. Empty when no program under test needs it. */
  sdkDirs: string[];
  recording: () => RecordingPlace;
}

const SCRIPT: Access = { kind: 'script' };

const skip = (reason: string): NoAccess => ({ kind: 'skip', reason });

/** The one place that decides whether a row runs, and on what. No auth check comes before the gates. */
export async function decideAccess(row: Row, settings: Settings): Promise<Access> {
  const { provider, tags } = row;
  const { mode } = settings;
  if (mode === 'mock') return SCRIPT;

  const closed = closedGate(row, settings);
  if (closed) return skip(closed);
  if (tags.includes('@no-model')) return SCRIPT;

  if (mode === 'replay') return { kind: 'replay', recording: row.recording() };

  const found =
    mode === 'ollama' ? await ollamaTargets(provider, settings) : cloudTargets(provider, settings);
  const recording = mode === 'record' ? row.recording() : undefined;
  const live: Access =
    'missing' in found
      ? { ...skip(found.missing), deferred: !provider }
      : { kind: 'live', ...found, recording };

  // A login goes past the gateway: it cannot be recorded, and would not reach an upstream that was asked for.
  if (mode !== 'cloud' || settings.cloud.vendor || !provider?.auth) return live;
  // Another vendor's key is spent only when E2E_PROVIDER asks for it.
  if (provider.auth.apiKey && live.kind === 'live') return live;
  const login = await findLogin(provider.name, provider.auth, row.sdkDirs, settings);
  if ('env' in login) return { kind: 'direct', env: login.env, keeps: provider.auth.keeps ?? [] };
  return skip(`${login.missing} Or set ${provider.auth.apiKey ?? 'E2E_PROVIDER and its API key'}.`);
}

function closedGate({ provider, tags }: Row, settings: Settings): string | undefined {
  const { mode, workflowGate, workflowProviders } = settings;
  if (tags.includes('@scripted')) return `it is @scripted, and E2E_LLM is ${mode}. Run it with E2E_LLM=mock.`;
  if (!tags.includes('@workflow') || !spendsTokens(mode)) return undefined;
  if (!workflowGate) {
    return 'a @workflow spends real tokens. Set AGENTS_FLEET_E2E_RUN_WORKFLOWS=1 or AGENTS_FLEET_E2E_RUN_FEATURE=1 to run it.';
  }
  if (provider && !workflowProviders.includes(provider.name.toLowerCase())) {
    return `on real tokens a @workflow runs only on ${workflowProviders.join(', ')}. Add ${provider.name} to AGENTS_FLEET_E2E_PROVIDERS.`;
  }
  return undefined;
}

/** What to tell someone who opened a gate and may think that the run is live. */
export function gateNotice({ mode, workflowGate }: Settings): string | undefined {
  if (!workflowGate || spendsTokens(mode)) return undefined;
  return `fleetwright: ${workflowGate} is on, but E2E_LLM is ${mode}, so no tokens are spent. To go live, set E2E_LLM=cloud or run test:e2e:real-llm.`;
}
