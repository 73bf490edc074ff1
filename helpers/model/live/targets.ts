import { json } from 'node:stream/consumers';
import { asObject, asObjects, asString } from '../../text/json.js';
import type { Provider } from '../../providers/provider.js';
import { proxyFor } from '../../settings/proxy.js';
import type { RunSettings } from '../../settings/settings.js';
import type { Protocol } from '../../protocols/conversation.js';
import { type Vendor, VENDORS } from '../../settings/vendors.js';
import { type Destination, destinationOf } from './destination.js';
import { requestUpstream } from './request.js';

/** Where the requests of some protocols are passed to. */
export interface Target extends Destination {
  protocols: Protocol[];
  /** The CLI is told this model, and it replaces any other that a request names. */
  model: string | undefined;
  /** It is Ollama, whose models cost nothing, whatever they are called. */
  isFree?: boolean;
}

export type Targets = { targets: Target[] } | { missing: string };

const OLLAMA_PROTOCOLS: Protocol[] = ['openai-chat', 'openai-responses', 'anthropic'];
const OLLAMA_TIMEOUT_MS = 3000;

const cannotSpeak = (name: string, spoken: Protocol[], upstream: string, taken: Protocol[]): Targets => ({
  missing: `${name} speaks ${spoken.join(' or ')}, and ${upstream} takes only ${taken.join(', ')}.`,
});

/** `E2E_VENDOR`'s API, or without it the one that speaks the provider's protocol. A test with no provider gets all that have a key. */
export function cloudTargets(provider: Provider | undefined, settings: RunSettings): Targets {
  const { cloud } = settings;
  const chosen: Vendor[] = cloud.vendor ? [VENDORS[cloud.vendor]] : Object.values(VENDORS);
  const others = (cloud.vendor && provider?.otherProtocols) ?? [];
  const spoken = provider ? [provider.protocol, ...others] : [];
  const vendors = chosen.filter(
    ({ protocols }) => !provider || protocols.some((one) => spoken.includes(one)),
  );
  if (provider && vendors.length === 0)
    return cannotSpeak(provider.name, spoken, `E2E_VENDOR=${cloud.vendor}`, chosen[0]?.protocols ?? []);

  const found = vendors.map((vendor) => ({ vendor, destination: destinationOf(vendor, settings) }));
  const targets = found.flatMap(({ vendor: { protocols, model }, destination }) =>
    // A program with no provider cannot be told of another model, and builds its requests for its own.
    'missing' in destination ? [] : { ...destination, protocols, model: cloud.model ?? (provider && model) },
  );
  if (targets.length > 0) return { targets };
  const wanted = found.flatMap(({ destination }) => ('missing' in destination ? destination.missing : []));
  return { missing: `${wanted.join(' or ')} is not set.` };
}

export async function ollamaTargets(
  provider: Provider | undefined,
  { ollama, runnerEnv }: RunSettings,
): Promise<Targets> {
  const { host, model } = ollama;
  if (provider && !OLLAMA_PROTOCOLS.includes(provider.protocol))
    return cannotSpeak(provider.name, [provider.protocol], 'Ollama', OLLAMA_PROTOCOLS);

  const url = new URL(`${host}/api/tags`);
  const proxy = proxyFor(url, runnerEnv);
  const tags: unknown = await requestUpstream(url, { signal: AbortSignal.timeout(OLLAMA_TIMEOUT_MS) })
    .then((response) => (response.statusCode === 200 ? json(response) : void response.resume()))
    .catch(() => undefined);
  if (tags === undefined) {
    const way = proxy ? ` through the proxy ${proxy.origin}` : '';
    const fix = proxy ? `add ${url.hostname} to NO_PROXY` : 'set OLLAMA_HOST';
    return { missing: `Ollama is not reachable at ${host}${way}. Run \`ollama serve\`, or ${fix}.` };
  }
  const names = asObjects(asObject(tags)['models']).map((entry) => asString(entry['name']));
  if (!names.includes(model) && !names.includes(`${model}:latest`)) {
    return {
      missing: `Ollama lacks the model ${model}. Run \`ollama pull ${model}\`, or set OLLAMA_MODEL to one of: ${names.join(', ')}.`,
    };
  }
  return { targets: [{ protocols: OLLAMA_PROTOCOLS, baseUrl: host, key: undefined, model, isFree: true }] };
}
