import { asString, type JsonObject } from '../../text/json.js';
import type { Provider } from '../../providers/provider.js';
import { isLocal } from '../../settings/local-address.js';
import { proxyFor } from '../../settings/proxy.js';
import type { RunSettings } from '../../settings/settings.js';
import type { Protocol } from '../../protocols/conversation.js';
import { isVendorsModel, type Vendor, VENDORS } from '../../settings/vendors.js';
import { type Destination, destinationOf } from './destination.js';
import { askServer, identify, isNamed, type LocalServer, ollamaModels } from './local-server.js';

/** Where the requests of some protocols are passed to. */
export interface Target extends Destination {
  protocols: Protocol[];
  /** The CLI is told this model, and it replaces any other that a request names. */
  model: string | undefined;
  /** Set for a server that runs its models itself. They cost nothing, whatever they are called. */
  server?: LocalServer;
}

export type Targets = { targets: Target[] } | { missing: string };

const LOCAL_PROTOCOLS: Protocol[] = ['openai-chat', 'openai-responses', 'anthropic'];

const cannotSpeak = (name: string, spoken: Protocol[], upstream: string, taken: Protocol[]): Targets => ({
  missing: `${name} speaks ${spoken.join(' or ')}, and ${upstream} takes only ${taken.join(', ')}.`,
});

/** `E2E_VENDOR`'s API, or without it the one that speaks the provider's protocol. A test with no provider gets all that have a key. */
function cloudTargets(provider: Provider | undefined, settings: RunSettings): Targets {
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

/** `variable` is the one that names the model. */
function atOllama(
  at: Destination,
  pulled: JsonObject[],
  model: string | undefined,
  variable: string,
): Targets {
  if (model && pulled.some((entry) => isNamed(model, entry)))
    return { targets: [{ ...at, protocols: LOCAL_PROTOCOLS, model, server: 'Ollama' }] };
  const choice = `${variable} to one of: ${pulled.map((entry) => asString(entry['name'])).join(', ')}.`;
  return {
    missing: model
      ? `Ollama lacks the model ${model}. Run \`ollama pull ${model}\`, or set ${choice}`
      : `The server in E2E_BASE_URL is Ollama. Set ${choice}`,
  };
}

async function ollamaTargets(
  provider: Provider | undefined,
  { ollama, runnerEnv }: RunSettings,
): Promise<Targets> {
  if (provider && !LOCAL_PROTOCOLS.includes(provider.protocol))
    return cannotSpeak(provider.name, [provider.protocol], 'Ollama', LOCAL_PROTOCOLS);
  const at = { baseUrl: ollama.host, key: undefined };
  const pulled = await ollamaModels(at, '/api/tags');
  if (pulled) return atOllama(at, pulled, ollama.model, 'OLLAMA_MODEL');
  const url = new URL(ollama.host);
  const proxy = proxyFor(url, runnerEnv);
  const way = proxy ? ` through the proxy ${proxy.origin}` : '';
  const fix = proxy ? `add ${url.hostname} to NO_PROXY` : 'set OLLAMA_HOST';
  return { missing: `Ollama is not reachable at ${ollama.host}${way}. Run \`ollama serve\`, or ${fix}.` };
}

/** A local server only passes requests on if it is asked for a vendor's model, or is given a vendor and a key. */
function mayRunModels({ baseUrl, key }: Target, { cloud }: RunSettings): boolean {
  if (cloud.vendor && key) return false;
  const isOwnModel = cloud.model ? !isVendorsModel(cloud.model) : !!cloud.baseUrl && !cloud.vendor;
  return isOwnModel && isLocal(baseUrl);
}

/** Where the requests of a live run go. A test with no provider may get several. */
export async function liveTargets(provider: Provider | undefined, settings: RunSettings): Promise<Targets> {
  if (settings.mode === 'ollama') return ollamaTargets(provider, settings);
  const found = cloudTargets(provider, settings);
  const targets = 'targets' in found ? found.targets : [];
  const [first] = targets;
  if (!first || targets.some(({ baseUrl }) => baseUrl !== first.baseUrl)) return found;
  const server = mayRunModels(first, settings) && (await identify(first));
  if (!server) return found;

  const { model } = settings.cloud;
  if (provider && !first.protocols.some((one) => LOCAL_PROTOCOLS.includes(one)))
    return cannotSpeak(provider.name, first.protocols, server, LOCAL_PROTOCOLS);
  if (server === 'Ollama')
    return atOllama(first, (await ollamaModels(first, '/api/tags')) ?? [], model, 'E2E_MODEL');
  const served = model ?? asString((await askServer(first, '/props')).body?.['model_alias']);
  return served
    ? { targets: [{ ...first, protocols: LOCAL_PROTOCOLS, model: served, server }] }
    : {
        missing:
          'llama.cpp has not told the name of its model. Wait until that has loaded, or set E2E_MODEL.',
      };
}
