import type { RealModel } from '../providers/connection.js';
import type { Provider } from '../providers/provider.js';
import type { RunSettings } from '../settings/settings.js';
import type { Access } from './access.js';

/** What `connect` is told, so that a CLI builds its requests for the model that answers them. */
export function realModelFor(
  access: Access,
  provider: Provider | undefined,
  { cloud }: RunSettings,
): RealModel {
  const { vendor } = cloud;
  switch (access.kind) {
    case 'live': {
      // With a provider there is one target. Without one there is no CLI to tell.
      const { model, server } = access.targets[0] ?? {};
      return provider ? { vendor, model, ...(server && { local: true }) } : {};
    }
    case 'direct':
      return { model: access.model };
    case 'replay':
      // The recording knows.
      return {};
    case 'script':
      return access.realModel ?? { vendor };
    case 'skip':
      return { vendor };
  }
}
