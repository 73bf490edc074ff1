import { createRequire } from 'node:module';
import { SUBJECT } from './measure.js';

// The node-pty and xterm that fleetwright uses, not the versions that a peer brings.
const require = createRequire(new URL('../package.json', import.meta.url));
const pty = require('node-pty');
const { Terminal } = require('@xterm/headless');

export const SIZE = { cols: 80, rows: 30 };

/** The floor: node-pty and a substring search. With `emulate`, the output goes through xterm first. */
export function rawPty(args, { emulate = false } = {}) {
  const child = pty.spawn(process.execPath, [SUBJECT, ...args], { ...SIZE, env: {} });
  const xterm = emulate && new Terminal({ ...SIZE, allowProposedApi: true });
  const exited = new Promise((resolve) => child.onExit(resolve));
  let tail = '';
  let look = () => {};
  const take = (text) => {
    tail = (tail + text).slice(-200);
    look();
  };
  child.onData((text) => (xterm ? xterm.write(text, () => take(text)) : take(text)));

  return {
    send: (text) => child.write(text),
    wait: (text) =>
      new Promise((resolve, reject) => {
        look = () => tail.includes(text) && resolve();
        look();
        if (text === 'never') exited.then(() => reject(new Error('it exited')));
      }),
    close() {
      child.kill('SIGKILL');
      return exited;
    },
  };
}
