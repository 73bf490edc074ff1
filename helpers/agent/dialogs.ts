// Answers what an agent CLI asks: for permission, or for one of the model's choices.
import type { ToolCall } from '../protocols/conversation.js';
import type { ChoiceDialog, PermissionDialog } from '../providers/cli.js';
import type { Terminal } from '../terminal/terminal.js';
import { asObject, parseJson } from '../text/json.js';
import { quote } from '../text/pattern.js';
import type { Progress } from './progress.js';
import { need, pressUntil } from './waits.js';

interface Answer {
  /** The method that gives it. */
  method: string;
  keys: string[];
  pressAgainMs: number | undefined;
  isTaken: () => boolean;
  /** Explains why it may never be taken. */
  note: string;
}

/** The dialogs of one terminal. */
export class Dialogs {
  /** The ids of the model's questions that have had their answer. */
  readonly #answered = new Set<string>();

  constructor(
    private readonly terminal: Terminal,
    private readonly progress: Progress,
  ) {}

  /** Waits for a permission question, and answers it. */
  async permit(method: 'approve' | 'deny', dialog: PermissionDialog, timeout: number): Promise<void> {
    const { terminal, progress } = this;
    const question = terminal.getByText(dialog.question).last();
    await need(
      terminal,
      `${method}(), waiting for a permission question,`,
      () => question.count() > 0,
      timeout,
      () => `The provider's cli.permission.question, ${String(dialog.question)}, does not match the screen.`,
    );

    // The next question may follow with no frame in between, and may read the same after a model call.
    const [asked, calls] = [question.text(), progress.calls().length];
    if (method === 'deny') progress.drop();
    await this.#give(timeout, {
      method,
      keys: [dialog[method]],
      pressAgainMs: dialog.pressAgainMs,
      isTaken: () => question.text() !== asked || progress.calls().length > calls,
      note: `The provider's cli.permission.question still matches after the key in cli.permission.${method}. If the CLI drops an early key, set cli.permission.pressAgainMs.`,
    });
  }

  /** Waits for the question that the model asks with the tool `toolName`, and picks a choice. */
  async choose(choice: string, dialog: ChoiceDialog, toolName: string, timeout: number): Promise<void> {
    const { terminal, progress } = this;
    const shown = terminal.getByText(dialog.shows);
    const open = (): ToolCall | undefined => this.#openQuestion(toolName);
    await need(
      terminal,
      'answer(), waiting for a question,',
      () => !!open() && shown.count() > 0,
      timeout,
      () =>
        open()
          ? `The provider's cli.choice.shows, ${String(dialog.shows)}, does not match the screen.`
          : `The model's last answer has no open call of ${toolName}. Script one with tool.askUser(question, choices).`,
    );

    const { id, arguments: input } = open() as ToolCall;
    const offered = dialog.offered(asObject(parseJson(input)));
    if (!offered.includes(choice)) {
      const reason = `it is not among the choices, which are ${offered.map(quote).join(', ')}`;
      throw new Error(terminal.failure(`answer(${quote(choice)})`, reason));
    }
    const calls = progress.calls().length;
    await this.#give(timeout, {
      method: 'answer',
      keys: dialog.keys(offered.indexOf(choice)),
      pressAgainMs: dialog.pressAgainMs,
      isTaken: () => shown.count() === 0 || progress.calls().length > calls,
      note: "The provider's cli.choice.shows still matches after the keys in cli.choice.keys.",
    });
    this.#answered.add(id);
  }

  /** The choices are read from the model's call, since the screen wraps them and adds its own. */
  #openQuestion(toolName: string): ToolCall | undefined {
    const calls = this.progress.calls().at(-1)?.reply?.toolCalls ?? [];
    return calls.find(({ id, name }) => name === toolName && !this.#answered.has(id));
  }

  async #give(timeout: number, { method, keys, pressAgainMs, isTaken, note }: Answer): Promise<void> {
    const { terminal } = this;
    const title = `${method}()`;
    for (const key of keys) await terminal.input.press(title, key);
    const left = await pressUntil(terminal, isTaken, { timeout, pressAgainMs }, async () => {
      for (const key of keys.slice(-1)) await terminal.input.press(title, key, isTaken);
    });
    await need(terminal, `${title}, waiting for the answer to be taken,`, isTaken, left, () => note);
  }
}
