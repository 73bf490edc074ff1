import type { Connection, Endpoint, Extensions } from '../providers/connection.js';
import type { Provider } from '../providers/provider.js';
import type { Features } from './features.js';

export type Servers = Pick<Extensions, 'mcpServers' | 'mcpUrls'>;

export const joinServers = (first: Servers, second: Servers): Servers => ({
  mcpServers: (first.mcpServers ?? second.mcpServers) && { ...first.mcpServers, ...second.mcpServers },
  mcpUrls: (first.mcpUrls ?? second.mcpUrls) && { ...first.mcpUrls, ...second.mcpUrls },
});

/** Connects a provider. The test is skipped if it has added something that `connect` does not even look at. */
export function connectWith(
  provider: Provider,
  endpoint: Endpoint,
  extensions: Extensions,
  features: Features,
): Connection {
  if (extensions.mcpServers ?? extensions.mcpUrls) features.need('mcp');
  const unread = new Set(Object.entries(extensions).flatMap(([name, value]) => (value ? name : [])));
  const watched = new Proxy(extensions, {
    get: (target, name: keyof Extensions) => {
      unread.delete(name);
      return target[name];
    },
  });
  const connection = provider.connect({ ...endpoint, extensions: watched });
  for (const name of unread)
    features.skip(`the provider ${provider.name} does not use extensions.${name} in its connect`);
  return connection;
}
