// The mouse of a terminal, and the waits for what it is pointed at.
import type { Position } from '../screen/frame.js';
import { encodeClick, encodeWheel, type MouseButton } from '../screen/mouse.js';
import { check, checkOptions, is } from '../text/check.js';
import { checkOnScreen, CLICK_OPTIONS, POSITION, WAIT_TIMEOUT_MS } from './arguments.js';
import { LOCATOR, TerminalLocator } from './locator.js';
import type { Terminal } from './terminal.js';

/** Throws with the screen when the text does not come. */
export async function appear(
  terminal: Terminal,
  title: string,
  locator: TerminalLocator,
  given?: number,
): Promise<void> {
  const timeout = given ?? terminal.timeline.patience(WAIT_TIMEOUT_MS);
  const end = await terminal.until({ holds: () => locator.count() > 0, timeout }, locator);
  if (end !== 'held')
    throw new Error(terminal.failure(title, terminal.reason(end, timeout), terminal.hint(locator)));
}

async function onlyPlace(
  terminal: Terminal,
  title: string,
  locator: TerminalLocator,
  timeout?: number,
): Promise<Position> {
  await appear(terminal, title, locator, timeout);
  const [first, ...others] = locator.matches();
  if (first && others.length === 0) return first.position();
  const reason = `it matches ${locator.count()} times. Choose one with first(), last() or nth()`;
  throw new Error(terminal.failure(title, reason));
}

export function click(
  terminal: Terminal,
  target: Position | TerminalLocator,
  options: { button?: MouseButton; timeout?: number },
): Promise<void> {
  const { screen, input } = terminal;
  check('The target of click()', target, is.either(LOCATOR, POSITION));
  checkOptions('click()', options, CLICK_OPTIONS, terminal.timeline);
  const located = target instanceof TerminalLocator;
  if (located) target.checkUsableOn(terminal);
  const title = `Click ${located ? String(target) : `row ${target.row}, column ${target.col}`}`;
  const body = async (): Promise<void> => {
    const at = located ? await onlyPlace(terminal, title, target, options.timeout) : target;
    checkOnScreen(at, screen.size);
    await input.send(title, true, () => encodeClick(at, options.button ?? 'left', screen.modes));
  };
  return terminal.act(
    { title, method: 'click', args: [target, options] },
    body,
    located ? target : undefined,
  );
}

export function wheel(terminal: Terminal, lines: number, at: Position): Promise<void> {
  const { screen, input } = terminal;
  check('The lines of wheel()', lines, is.integer);
  check('The place of wheel()', at, POSITION);
  checkOnScreen(at, screen.size);
  const call = { title: `Wheel ${lines}`, method: 'wheel', args: [lines, at] };
  return terminal.act(call, () => input.send(call.title, true, () => encodeWheel(lines, at, screen.modes)));
}
