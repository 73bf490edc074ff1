import { Screen } from '../../helpers/screen/screen.js';
import { Secrets } from '../../helpers/text/secrets.js';

/** A screen with no program behind it. */
export const newScreen = (options = {}) =>
  new Screen({ cols: 20, rows: 5, scrollback: 50, colorScheme: 'dark', ...options }, new Secrets(), () => {});
