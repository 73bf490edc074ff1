import { fingerprint, type Shape, type Tree } from '../plugin/fingerprint.js';
import type { RealModel } from '../providers/connection.js';
import type { Provider } from '../providers/provider.js';
import type { Timeline } from '../timeline/timeline.js';
import type { Access } from './access.js';
import type { Backend } from './gateway/exchange.js';
import { Upstream } from './live/upstream.js';
import { NoModel } from './gateway/no-model.js';
import type { RecordingPlace } from './recordings/format.js';
import { type Install, SHIPPED } from './recordings/installs.js';
import { machinePlaces, Placeholders, type Places } from '../workspace/placeholders.js';
import { Player } from './recordings/player.js';
import { Recorder, type RecordingContext } from './recordings/recorder.js';
import type { Script } from './script/script.js';
import { billingOf } from './billing.js';

const ON_A_LOGIN =
  'the test runs on a login, which only `cli`, `agent` and services get. Start the program with one of those, or set an API key.';

/** What answers behind one gateway. All who use a recording share its recorder or its player. */
export class Backends {
  readonly #byRecording = new Map<string, Backend>();
  readonly #installed: Install[] = [];

  constructor(
    private readonly script: Script,
    private readonly timeline: Timeline,
    readonly rootDir: string,
    /** The test's own paths, each with its placeholder. More may be added until a recording is stored. */
    private readonly places: Record<string, string>,
  ) {}

  /** The script, a live model with or without a recorder, a recording, or nothing. */
  for(access: Access, provider: Provider | undefined, realModel: RealModel): Backend {
    switch (access.kind) {
      case 'script':
        return this.script.forProvider(provider);
      case 'direct':
        return new NoModel(ON_A_LOGIN);
      case 'skip':
        return new NoModel(access.reason);
      case 'replay':
        return this.#shared(access.recording, provider, (context) => new Player(context));
      case 'live': {
        const upstream = new Upstream(access.targets, this.timeline.secrets);
        if (!access.recording) return upstream;
        return this.#shared(
          access.recording,
          provider,
          (context) => new Recorder(upstream, context, realModel, (exchange) => billingOf(access, exchange)),
        );
      }
    }
  }

  /** The recorders and the players. */
  get recordings(): Backend[] {
    return [...this.#byRecording.values()];
  }

  /**
   * Tells the recordings of a skill or a plugin. `copy` gives its files, and each of `earlier` those that a fingerprint
   * of the first kind may have been made of. No file is read before a recording needs it.
   */
  noteInstall(name: string, shape: Shape, copy: () => Tree, earlier: (() => Tree)[]): void {
    if (this.#byRecording.size === 0) return;
    // The machine's paths stay: a file that names /root is the same file on a machine with another home.
    const { hide } = new Placeholders({ machine: [], own: this.places });
    const known: string[] = [];
    this.#installed.push({
      name,
      fingerprint: SHIPPED + fingerprint(copy(), shape, hide),
      hadFingerprint: (wanted) =>
        earlier.some((tree, index) => (known[index] ??= fingerprint(tree(), shape, hide)) === wanted),
    });
  }

  /** Has recordings and snapshots store a placeholder for a text that differs between runs. */
  notePlace(text: string, placeholder: string): void {
    this.places[text] = placeholder;
  }

  #shared(
    place: RecordingPlace,
    provider: Provider | undefined,
    make: (context: RecordingContext) => Backend,
  ): Backend {
    const { timeline } = this;
    const places = (): Places => ({ machine: machinePlaces(this.rootDir), own: this.places });
    const backend =
      this.#byRecording.get(place.file) ??
      make({ ...place, injected: provider?.injected, places, installed: this.#installed, timeline });
    this.#byRecording.set(place.file, backend);
    return backend;
  }
}
