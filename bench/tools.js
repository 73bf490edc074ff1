// Each tool behind one interface: start(args) gives { send, wait, close }.
import { EventEmitter } from 'node:events';
import { render } from 'cli-testing-library';
import { launchTerminal } from 'tuistory';
import { SUBJECT } from './measure.js';
import { spawn as tuiTestSpawn } from './node_modules/@microsoft/tui-test/lib/terminal/term.js';
import { SIZE } from './raw-pty.js';

const PATIENCE_MS = 5000;

export const fleetwright = (workspace) => async (args) => {
  const terminal = await workspace.launch(process.execPath, [SUBJECT, ...args], SIZE);
  return {
    send: (text) => terminal.type(text),
    wait: (text) => terminal.waitFor(text, { timeout: 120_000 }),
    close: () => terminal.close(),
  };
};

export const PEERS = {
  // Outside its runner, which waits five seconds before each test.
  async 'tui-test'(args) {
    const program = { file: process.execPath, args: [SUBJECT, ...args] };
    const terminal = await tuiTestSpawn({ ...SIZE, env: {}, program }, false, new EventEmitter());
    return {
      send: (text) => terminal.write(text),
      wait: (text) => terminal.getByText(text).resolve(PATIENCE_MS),
      close: () => terminal.kill(),
    };
  },

  // Tuned: raw writes, and 1 ms of quiet after each action in place of 200.
  async 'tuistory, tuned'(args) {
    const session = await launchTerminal({
      ...SIZE,
      command: process.execPath,
      args: [SUBJECT, ...args],
      idleDelayMs: 1,
    });
    return {
      send: (text) => session.writeRaw(text),
      wait: (text) => session.waitForText(text, { timeout: PATIENCE_MS }),
      close: () => session.close(),
    };
  },

  async 'cli-testing-library (pipes)'(args) {
    const instance = await render(
      'exec',
      [process.execPath, SUBJECT, ...args].map((word) => JSON.stringify(word)),
    );
    return {
      send: (text) => instance.process.stdin.write(text),
      wait: (text) => instance.findByText(text, { exact: false }, { timeout: PATIENCE_MS }),
      close: () => instance.process.kill('SIGKILL'),
    };
  },
};
