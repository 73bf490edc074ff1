import { Launcher, type LauncherContext } from '../launch/launcher.js';
import type { Access } from '../model/access.js';
import { backendFor } from '../model/backend.js';
import { dispatcher } from '../model/dispatch.js';
import type { Backend } from '../model/exchange.js';
import { type Gateway, type Handler, startGateway } from '../model/gateway.js';
import { Model } from '../model/model.js';
import type { Script } from '../model/script.js';
import type { Provider } from '../providers/provider.js';
import type { Budget } from '../tokens/budget.js';
import type { Meter } from '../tokens/meter.js';
import { placesOf } from '../workspace/folders.js';

/** What is settled about a test on one provider before it starts. */
export interface RowPlan {
  provider: Provider | undefined;
  budget: Budget;
  access: Access;
}

/** One provider at work in a test: its gateway, what answers there, and the way to start programs on it. */
export interface OpenRow {
  launcher: Launcher;
  model: Model;
  script: Script;
  backend: Backend;
  gateway: Gateway;
  /** Serves requests for this row. A shared service's gateway passes its own on to it. */
  handle: Handler;
  /** The placeholders in its recordings. */
  places: Record<string, string>;
}

export interface RowParts {
  context: Omit<LauncherContext, 'meter' | 'access' | 'gatewayUrl'>;
  script: Script;
  meter: Meter;
  /** The name of the team's agent that the row is for. */
  agent?: string;
}

export async function openRow(
  { provider, access }: RowPlan,
  { context, script, meter, agent }: RowParts,
): Promise<OpenRow> {
  const { timeline, folders, rootDir } = context;
  if (access.kind === 'direct') for (const token of Object.values(access.env)) timeline.secrets.add(token);
  const backend = backendFor(access, {
    script,
    provider,
    secrets: timeline.secrets,
    rootDir,
    places: () => places,
  });
  const handle = dispatcher({ backend, meter, provider, timeline, agent });
  const gateway = await startGateway((incoming, response) => row.handle(incoming, response));
  const places = placesOf(folders, gateway.url);
  const launcher = new Launcher({ ...context, meter, access, gatewayUrl: gateway.url });
  const model = new Model(gateway.url, script, meter, timeline, agent);
  const row: OpenRow = { launcher, model, script, backend, gateway, handle, places };
  return row;
}
