import type { RealModel } from '../providers/connection.js';
import { findLogin } from '../providers/login.js';
import type { Provider } from '../providers/provider.js';
import { type RunSettings, spendsTokens } from '../settings/settings.js';
import { vendorOf, VENDORS } from '../settings/vendors.js';
import { destinationOf } from './live/destination.js';
import { liveTargets, type Target } from './live/targets.js';
import type { RecordingPlace } from './recordings/format.js';

/** How a test reaches its model. */
export type Access =
  | {
      kind: 'script';
      /** For a program that is started here and later lent to tests on a real model. */
      realModel?: RealModel;
    }
  | LiveAccess
  | { kind: 'replay'; recording: RecordingPlace }
  | DirectAccess
  | NoAccess;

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
  /** What it may reach whatever the `network` option says. */
  hosts?: string[];
  /** `E2E_MODEL` or the vendor's cheap model, where the login takes one. */
  model?: string;
}

/** The test cannot run in this mode. */
export interface NoAccess {
  kind: 'skip';
  /** The cause and the fix. */
  reason: string;
  /** With no provider and no tag against it, the test may never start a program. It is skipped once it needs to. */
  deferred?: boolean;
  /** It was meant to run, and lacks only a key, a login or a server. */
  lacksModel?: boolean;
}

/** One test on one provider. */
interface AccessRequest {
  provider: Provider | undefined;
  tags: string[];
  /** Where the provider's SDK must be found from. Empty when no program under test needs it. */
  sdkDirs: string[];
  recording: () => RecordingPlace;
}

const SCRIPT: Access = { kind: 'script' };

const skip = (reason: string): NoAccess => ({ kind: 'skip', reason });

/** The one place that decides whether a test runs, and on what. No auth check comes before the tags. */
export async function decideAccess(request: AccessRequest, settings: RunSettings): Promise<Access> {
  const { provider, tags } = request;
  const { mode } = settings;
  if (mode === 'mock') return SCRIPT;

  const excluded = exclusionByTag(request, settings);
  if (excluded) return skip(excluded);
  if (tags.includes('@no-model')) return SCRIPT;

  if (mode === 'replay') return { kind: 'replay', recording: request.recording() };

  const found = await liveTargets(provider, settings);
  const recording = mode === 'record' ? request.recording() : undefined;
  const live: Access =
    'missing' in found
      ? { ...skip(found.missing), deferred: !provider, lacksModel: true }
      : { kind: 'live', ...found, recording };

  // A login goes past the gateway, so it cannot be recorded.
  if (mode !== 'cloud' || !provider?.auth || !mayUseLogin(provider, settings)) return live;
  const vendor = VENDORS[vendorOf(provider.protocol)];
  const login = await findLogin(provider.name, provider.auth, request.sdkDirs, settings);
  const { keeps = [], hosts, takesModel } = provider.auth;
  const model = takesModel ? (settings.cloud.model ?? vendor.model) : undefined;
  if ('env' in login) return { kind: 'direct', env: login.env, keeps, hosts, model };
  const reason = `${login.missing} Or set ${provider.auth.apiKey ?? 'E2E_VENDOR and its API key'}.`;
  return { ...skip(reason), lacksModel: true };
}

/**
 * Not where an upstream is named, even one that is not ready: a login would not reach it, and would take its token to
 * the vendor. Another vendor's key is spent only when E2E_VENDOR asks for it.
 */
export function mayUseLogin({ auth, protocol }: Provider, settings: RunSettings): boolean {
  if (settings.cloud.vendor ?? settings.cloud.baseUrl) return false;
  return !auth?.apiKey || 'missing' in destinationOf(VENDORS[vendorOf(protocol)], settings);
}

function exclusionByTag({ provider, tags }: AccessRequest, settings: RunSettings): string | undefined {
  const { mode, workflows } = settings;
  if (tags.includes('@scripted')) return `it is @scripted, and E2E_LLM is ${mode}. Run it with E2E_LLM=mock.`;
  if (!tags.includes('@workflow') || !spendsTokens(mode)) return undefined;
  if (!workflows.optIn) return 'a @workflow spends real tokens. Set E2E_RUN_WORKFLOWS=1 to run it.';
  if (!provider || !workflows.providers || workflows.providers.includes(provider.name.toLowerCase()))
    return undefined;
  return `on real tokens a @workflow runs only on ${workflows.providers.join(', ')}. Add ${provider.name} to E2E_PROVIDERS.`;
}

/** What to tell someone who has opted in to workflows, and may think that the run is live. */
export function optInNotice({ mode, workflows }: RunSettings): string | undefined {
  if (!workflows.optIn || spendsTokens(mode)) return undefined;
  return `fleetwright: ${workflows.optIn} is on, but E2E_LLM is ${mode}, so no tokens are spent. To go live, set E2E_LLM=cloud or run test:e2e:real-llm.`;
}
