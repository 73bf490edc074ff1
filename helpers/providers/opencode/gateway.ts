// What leads opencode to the gateway and to a test's servers. Version 2 still reads these keys of version 1.
import path from 'node:path';
import type { JsonObject } from '../../text/json.js';
import { type Connection, type Endpoint, mcpEntries } from '../connection.js';
import { isOpenAiReasoner } from '../openai-models.js';

export const MODEL = 'mock-model';
export const CONFIG = '.config/opencode';
const NO_MODELS = '.cache/opencode/no-models.json';

/** The client packages that are built into it. */
const CLIENTS = {
  openai: { npm: '@ai-sdk/openai-compatible', path: '/v1' },
  // The one above always sends `max_tokens`.
  responses: { npm: '@ai-sdk/openai', path: '/v1' },
  anthropic: { npm: '@ai-sdk/anthropic', path: '/v1' },
  google: { npm: '@ai-sdk/google', path: '/v1beta' },
};

/** `settings` are the rest of its config. */
export function toGateway(
  { url, key, vendor = 'openai', model = MODEL, homeDir, extensions }: Endpoint,
  settings: JsonObject,
): Connection {
  const client = CLIENTS[vendor === 'openai' && isOpenAiReasoner(model) ? 'responses' : vendor];
  return {
    env: {
      FLEETWRIGHT_GATEWAY_KEY: key,
      OPENCODE_DISABLE_AUTOUPDATE: '1',
      OPENCODE_DISABLE_MODELS_FETCH: '1',
      // Reading its catalogue of other vendors' models is half of a headless run.
      OPENCODE_MODELS_PATH: path.join(homeDir, NO_MODELS),
    },
    files: {
      [`${CONFIG}/opencode.json`]: {
        model: `gateway/${model}`,
        enabled_providers: ['gateway'],
        provider: {
          gateway: {
            npm: client.npm,
            options: { baseURL: url + client.path, apiKey: '{env:FLEETWRIGHT_GATEWAY_KEY}' },
            models: {
              [model]: {
                // A long name would wrap the line that shows that it has started.
                name: model.slice(-24),
                modalities: { input: ['text', 'image'], output: ['text'] },
              },
            },
          },
        },
        permission: { edit: 'ask', bash: 'ask' },
        mcp: mcpEntries(
          extensions,
          ({ command, args = [] }) => ({ type: 'local', command: [command, ...args] }),
          (url) => ({ type: 'remote', url }),
        ),
        ...settings,
      },
      [NO_MODELS]: '{}',
    },
  };
}
