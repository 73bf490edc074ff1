// The modes in which a program can leave a terminal, for the shell that comes after it.
import { hasScrollRegion, hasStyle, isCursorHidden, usesSgrMouse, type Xterm } from './xterm.js';

const MOUSE_MODES = { none: 0, x10: 9, vt200: 1000, drag: 1002, any: 1003 };

/** Private modes that xterm does not follow, and that have other terminals send input of their own. */
const REPORTS: Record<number, string> = { 2031: 'colour scheme reports are on', 2048: 'size reports are on' };

/** Gives a function that names each mode which is not as in a new terminal. */
export function followModes(xterm: Xterm, kittyFlags: () => number): () => string[] {
  const { parser } = xterm;
  const reports = new Set<number>();
  let modifiesKeys = false;
  // Each handler returns false, which lets xterm go on to handle the sequence itself.
  for (const [final, change] of [
    ['h', 'add'],
    ['l', 'delete'],
  ] as const) {
    parser.registerCsiHandler({ prefix: '?', final }, (modes) => {
      for (const mode of modes) if (Number(mode) in REPORTS) reports[change](Number(mode));
      return false;
    });
  }
  parser.registerCsiHandler({ prefix: '>', final: 'm' }, ([resource, level]) => {
    if (!resource || resource === 4) modifiesKeys = !!level;
    return false;
  });
  parser.registerEscHandler({ final: 'c' }, () => {
    reports.clear();
    return (modifiesKeys = false);
  });

  return () => {
    const { modes, buffer } = xterm;
    const mouse = MOUSE_MODES[modes.mouseTrackingMode];
    const changes: [boolean, string][] = [
      [buffer.active.type === 'alternate', 'the alternate screen is on (mode 1049)'],
      [isCursorHidden(xterm), 'the cursor is hidden (mode 25)'],
      [modes.bracketedPasteMode, 'bracketed paste is on (mode 2004)'],
      [mouse > 0, `mouse tracking is on (mode ${mouse})`],
      [usesSgrMouse(xterm), 'SGR mouse reports are on (mode 1006)'],
      [modes.sendFocusMode, 'focus reports are on (mode 1004)'],
      [modes.applicationCursorKeysMode, 'application cursor keys are on (mode 1)'],
      [modes.applicationKeypadMode, 'the application keypad is on (mode 66)'],
      [modes.synchronizedOutputMode, 'synchronized output is on (mode 2026)'],
      [modes.originMode, 'origin mode is on (mode 6)'],
      [!modes.wraparoundMode, 'line wrapping is off (mode 7)'],
      [modes.insertMode, 'insert mode is on (CSI 4 h)'],
      [kittyFlags() > 0, `the kitty keyboard is on (flags ${kittyFlags()})`],
      [modifiesKeys, 'modifyOtherKeys is on (CSI > 4 m)'],
      [hasScrollRegion(xterm), 'a scroll region is set (CSI r)'],
      [hasStyle(xterm), 'a colour or a style is set (CSI m)'],
      ...[...reports].map((mode): [boolean, string] => [true, `${REPORTS[mode]} (mode ${mode})`]),
    ];
    return changes.filter(([isChanged]) => isChanged).map(([, name]) => name);
  };
}
