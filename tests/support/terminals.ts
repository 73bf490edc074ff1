import { Screen } from '../../helpers/screen/screen.js';
import { Secrets } from '../../helpers/text/secrets.js';

/** A screen with no program behind it. */
export const newScreen = (options = {}) =>
  new Screen({ cols: 20, rows: 5, scrollback: 50, colorScheme: 'dark', ...options }, new Secrets(), () => {});

/** The messages of the doubts so far, which then no longer count against the test. */
export const takeDoubts = (terminal) => terminal.timeline.doubts.splice(0).map(({ message }) => message);
