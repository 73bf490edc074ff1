import os from 'node:os';
import type { Provider } from '../providers/provider.js';
import type { Secrets } from '../text/secrets.js';
import type { Access } from './access.js';
import type { Backend } from './exchange.js';
import { Upstream } from './live/upstream.js';
import type { RecordingPlace } from './recordings/format.js';
import { Player } from './recordings/player.js';
import { Recorder, type RecordingContext } from './recordings/recorder.js';
import type { Script } from './script.js';

export interface BackendContext {
  script: Script;
  provider: Provider | undefined;
  secrets: Secrets;
  rootDir: string;
  /** The test's own paths, each with its placeholder. */
  places: () => Record<string, string>;
}

/** What answers a row's requests: the script, a live model with or without a recorder, or a recording. */
export function backendFor(
  access: Access,
  { script, provider, secrets, rootDir, places }: BackendContext,
): Backend {
  const inContext = (place: RecordingPlace): RecordingContext => ({
    ...place,
    injected: provider?.injected,
    places: () =>
      Object.entries({
        [os.homedir()]: '<runner-home>',
        [rootDir]: '<config-dir>',
        [process.execPath]: '<node>',
        ...places(),
      }),
  });

  if (access.kind === 'replay') return new Player(inContext(access.recording));
  if (access.kind !== 'live') return script;
  const upstream = new Upstream(access.targets, secrets);
  return access.recording ? new Recorder(upstream, inContext(access.recording), secrets) : upstream;
}
