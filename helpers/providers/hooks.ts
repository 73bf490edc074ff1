import { asObject, asObjects, asString, isObject, type JsonObject } from '../text/json.js';
import type { Folders } from '../workspace/folders.js';

/** The events that have one name on every CLI. */
export const HOOK_EVENTS: readonly HookEvent[] = [
  'sessionStart',
  'prompt',
  'beforeTool',
  'afterTool',
  'stop',
  'beforeCompact',
  'sessionEnd',
];

/** The portable name of a hook's event. */
export type HookEvent =
  'sessionStart' | 'prompt' | 'beforeTool' | 'afterTool' | 'stop' | 'beforeCompact' | 'sessionEnd';

/** The paths of Node scripts, by the event that runs them. */
export type HookScripts = Partial<Record<HookEvent, string>>;

/** Where a CLI finds command hooks, and how it runs them. */
export interface CommandHooks {
  /**
   * How it comes by a hook's shell: it starts `bash` from `PATH`, `bash` by a full path, or the shell of the user's
   * account (bash or zsh in place of one such as fish), or it puts the program in the variable `prefix` before a command for `sh`.
   */
  shell: 'bashOnPath' | 'bash' | 'account' | { prefix: string };
  /** A variable that it sets for the model's commands and not for hooks, where both get the same shell. */
  toolVariable?: string;
  /** The files that may declare hooks, and the folders to search for such. `~/` is the home, the rest the project. */
  declaredIn: string[];
  /** How long it lets a hook run, given the timeout that the hook declares. */
  limitMs(timeout: number | undefined, ownEvent: string): number;
  /** Its own name for a payload's event, where the payload has no `hook_event_name`. */
  eventOf?(input: JsonObject): string | undefined;
}

/** What a CLI's hooks are called, and how a test's scripts become hooks. */
export interface ProviderHooks {
  /** Its own names for each event that it has. */
  events: Partial<Record<HookEvent, string[]>>;
  /** Its names for the events that have no portable one. */
  otherEvents?: string[];
  /** What the payload of `beforeTool` calls its shell. With this, a `shellHook` runs from that event. */
  shellTools?: string[];
  /**
   * The files in the home that make it run these scripts, as in a `Connection`. `commands` has a shell command for
   * each, which runs the script and notes the run for `hookCalls`.
   */
  files(
    scripts: HookScripts,
    folders: Folders,
    commands: Partial<Record<HookEvent, string>>,
  ): Record<string, string | JsonObject>;
  /** Left out for a CLI whose plugins have no command hooks. */
  commands?: CommandHooks;
}

/** A hook as a settings file or a plugin declares it. */
export interface DeclaredHook {
  /** `undefined` for an event that has no portable name on this provider. */
  event: HookEvent | undefined;
  ownEvent: string;
  /** `command`, or another kind, such as `prompt` or `http`. */
  type: string;
  matcher: string | undefined;
  /** What `hookCalls` shows for its runs. A hook of another type has none. */
  command: string | undefined;
  /** Its `if`, which narrows the calls that it runs for. */
  condition: string | undefined;
  /** In the CLI's own unit. */
  timeout?: number;
  /** Given for a command that the CLI starts with no shell. */
  args?: string[];
  /** The CLI goes on while it runs. */
  isAsync?: true;
  /** For a hook that asks the model. */
  prompt?: string;
}

/** The portable name of one of a CLI's own events. */
export function portableEvent(ownEvent: string, hooks: ProviderHooks | undefined): HookEvent | undefined {
  return HOOK_EVENTS.find((event) => hooks?.events[event]?.includes(ownEvent));
}

/** The hooks in a parsed hooks file, settings file or manifest, or in just its `hooks` block. */
export function hooksDeclaredIn(json: unknown, provider: { hooks?: ProviderHooks }): DeclaredHook[] {
  let block = asObject(json);
  // A manifest may hold a whole hooks file.
  while (isObject(block['hooks'])) block = block['hooks'];
  return Object.entries(block).flatMap(([ownEvent, entries]) =>
    asObjects(entries).flatMap((entry) =>
      // Claude Code groups hooks under a matcher, and Copilot lists them flat.
      (Array.isArray(entry['hooks']) ? asObjects(entry['hooks']) : [entry]).flatMap((hook) => {
        const command = asString(hook['bash']) || asString(hook['command']) || undefined;
        const type = asString(hook['type']) || (command && 'command');
        if (!type) return [];
        const { timeoutSec, timeout = timeoutSec, args } = hook;
        return {
          event: portableEvent(ownEvent, provider.hooks),
          ownEvent,
          type,
          matcher: asString(hook['matcher'] ?? entry['matcher']) || undefined,
          command,
          condition: asString(hook['if']) || undefined,
          ...(typeof timeout === 'number' && { timeout }),
          ...((hook['async'] === true || hook['asyncRewake'] === true) && { isAsync: true }),
          ...(typeof hook['prompt'] === 'string' && { prompt: hook['prompt'] }),
          ...(Array.isArray(args) && { args: args.map(String) }),
        };
      }),
    ),
  );
}
