import type { Attached, PermissionDialog, ProviderCli } from '../providers/cli.js';
import type { Provider } from '../providers/provider.js';
import type { TerminalLocator } from '../terminal/locator.js';
import { submitLine } from '../terminal/submit.js';
import type { Terminal } from '../terminal/terminal.js';
import { check, checkOptions, is, rejecting, WAIT_OPTIONS } from '../text/check.js';
import { quote } from '../text/pattern.js';
import { withAttached } from './attachments.js';
import { Dialogs } from './dialogs.js';
import type { Features } from './features.js';
import { Progress } from './progress.js';
import { giveCue, need, STEP_TIMEOUT_MS, waitUntilCompacted, waitUntilIdle } from './waits.js';

/** The terminal of an agent CLI, with the things that each CLI spells in its own way. */
export interface AgentTerminal extends Terminal {
  /** Locates the CLI's permission question. */
  question(): TerminalLocator;
  /** Waits for a permission question, says yes, and returns once the answer has been taken. */
  approve(options?: { timeout?: number }): Promise<void>;
  /** Waits for a permission question, says no, and returns once the answer has been taken. */
  deny(options?: { timeout?: number }): Promise<void>;
  /** Waits for the question of `tool.askUser`, picks this choice, and returns once it has been taken. */
  answer(choice: string, options?: { timeout?: number }): Promise<void>;
  /** Has the CLI replace the conversation with a summary, and returns when that is over. */
  compact(options?: { timeout?: number }): Promise<void>;
  /** Stops the answer that is under way, with the CLI's own keys. */
  interrupt(): Promise<void>;
  /** Waits until the CLI has finished with the last prompt and takes input again. */
  idle(options?: { timeout?: number }): Promise<void>;
  /** Leaves with the CLI's own command, and returns when it has exited. */
  quit(options?: { timeout?: number }): Promise<void>;
}

/** What the controls of one terminal are made from. */
interface ControlParts {
  provider: Provider;
  cli: ProviderCli;
  features: Features;
  /** Goes with the first prompt. */
  attached: Attached;
}

const NEXT_KEY_TIMEOUT_MS = 3000;
/** A slash command or a shell escape need not reach the model. */
const NO_PROMPT = /^\s*([/!]|$)/;

/** Adds an agent's methods to the terminal that its CLI runs in. */
export function withAgentControls(
  terminal: Terminal,
  { provider, cli, features, attached }: ControlParts,
): AgentTerminal {
  const progress = new Progress(terminal, cli.busy);
  const dialogs = new Dialogs(terminal, progress);
  let mustAttach = withAttached('', attached) !== '' || !!attached.cues?.length;

  const permission = (): PermissionDialog => {
    if (cli.permission) return cli.permission;
    const reason = provider.lacks?.['permissions'] ?? features.noField('cli.permission');
    throw new Error(`There is no permission question to answer: ${reason}.`);
  };

  /** An action that waits, for as long as its options say. `args` come before them. */
  const step = (
    title: string,
    method: string,
    options: { timeout?: number } | undefined,
    body: (timeout: number) => Promise<void>,
    args: unknown[] = [],
  ): Promise<void> =>
    rejecting(() => {
      checkOptions(`${method}()`, options, WAIT_OPTIONS, terminal.timeline);
      const timeout = options?.timeout ?? terminal.timeline.patience(STEP_TIMEOUT_MS);
      return terminal.act({ title, method, args: [...args, options] }, () => body(timeout));
    });

  const submit = terminal.submit.bind(terminal);

  const submitWithAttached = (text: string): Promise<void> => {
    mustAttach = false;
    const title = terminal.titleOf('submit', text);
    return terminal.act({ title, method: 'submit', args: [text] }, async () => {
      for (const cue of attached.cues ?? []) await giveCue(terminal, title, cue);
      await submitLine(terminal, title, withAttached(text, attached));
    });
  };

  const controls: Omit<AgentTerminal, Exclude<keyof Terminal, 'submit'>> = {
    submit: (...args) => {
      const [text] = args;
      if (typeof text !== 'string') return submit(...args);
      const [command] = text.trim().split(/\s/);
      // A CLI that calls it otherwise may know this name too.
      if (cli.compact && [cli.compact.command, '/compact'].includes(command ?? ''))
        progress.beginCompaction(cli.compact.done);
      if (NO_PROMPT.test(text)) return submit(...args);
      progress.begin();
      return mustAttach ? submitWithAttached(text) : submit(...args);
    },
    question: () => terminal.getByText(permission().question).last(),
    approve: (options) =>
      step('Approve', 'approve', options, (timeout) => dialogs.permit('approve', permission(), timeout)),
    deny: (options) =>
      step('Deny', 'deny', options, (timeout) => dialogs.permit('deny', permission(), timeout)),
    answer: (choice, options) =>
      rejecting(() => {
        check('The choice of answer()', choice, is.text);
        const dialog = features.use('askUser', 'choice');
        const toolName = provider.tools?.askUser?.('', []).name ?? '';
        const choose = (timeout: number): Promise<void> => dialogs.choose(choice, dialog, toolName, timeout);
        return step(`Answer ${quote(choice)}`, 'answer', options, choose, [choice]);
      }),
    compact: (options) =>
      rejecting(() => {
        const { command, done } = features.use('compact', 'compact');
        return step('Compact', 'compact', options, async (timeout) => {
          // A CLI that is still at work would queue the command, or refuse it.
          await waitUntilIdle(terminal, cli, progress, timeout);
          progress.beginCompaction(done);
          await submitLine(terminal, 'Compact', command);
          await waitUntilCompacted(terminal, cli, progress, timeout);
          progress.drop();
        });
      }),
    interrupt: () =>
      terminal.act({ title: 'Interrupt', method: 'interrupt', args: [] }, async () => {
        progress.drop();
        // A busy CLI draws all the time, so only a change of its hint shows that it has taken a key.
        const hint = (): string | undefined => cli.busy && terminal.getByText(cli.busy).last().text();
        const keys = features.field('interrupt');
        for (const [index, key] of keys.entries()) {
          const before = hint();
          await terminal.input.press('Interrupt', key);
          if (index === keys.length - 1) break;
          await terminal.until({ holds: () => hint() !== before, timeout: NEXT_KEY_TIMEOUT_MS });
        }
      }),
    idle: (options) =>
      step('Wait until idle', 'idle', options, (timeout) => waitUntilIdle(terminal, cli, progress, timeout)),
    quit: (options) =>
      step('Quit', 'quit', options, async (timeout) => {
        const quit = features.field('quit');
        const hasExited = (): boolean => !!terminal.record.exit;
        if (typeof quit === 'string') await submitLine(terminal, 'Quit', quit);
        else {
          for (const [index, key] of quit.entries()) {
            // The CLI may not need them all.
            if (index === 0 || !hasExited()) await terminal.input.press('Quit', key);
          }
        }
        const note = (): string =>
          `It has not exited after the provider's cli.quit, ${JSON.stringify(quit)}.`;
        await need(terminal, 'quit()', hasExited, timeout, note);
      }),
  };
  return Object.assign(terminal, controls);
}
