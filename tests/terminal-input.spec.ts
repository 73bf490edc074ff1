import fs from 'node:fs';
import { defineProvider, expect, test } from 'fleetwright';
import { endScenario } from '../helpers/scenario/ending.js';
import { Scenario } from '../helpers/scenario/scenario.js';
import { encodeKey } from '../helpers/screen/keys.js';
import { readRunSettings } from '../helpers/settings/settings.js';
import { Keyboard } from '../helpers/terminal/keyboard.js';
import { Signal } from '../helpers/wait/wait.js';
import { listening, node, takeDoubts } from './support/programs.js';

const got = (input) => `got ${JSON.stringify(input)}`;

async function listen(workspace, setUp, options) {
  const terminal = await workspace.launch(...listening(setUp), options);
  await terminal.waitFor('got');
  return terminal;
}

test('keys are encoded as xterm and kitty encode them', () => {
  const encode = (kittyFlags, ...keys) =>
    keys.map((key) => encodeKey(key, { kittyFlags, applicationCursorKeys: false }));

  expect(
    encode(
      0,
      'Control+C',
      'Shift+Tab',
      'Alt+b',
      'Shift+KeyA',
      'Shift+Digit1',
      'Control+Space',
      '+',
      'Control+[',
    ),
  ).toEqual(['\x03', '\x1b[Z', '\x1bb', 'A', '!', '\0', '+', '\x1b']);
  expect(encode(0, 'F1', 'F12', 'Delete', 'Control+Shift+ArrowLeft')).toEqual([
    '\x1bOP',
    '\x1b[24~',
    '\x1b[3~',
    '\x1b[1;6D',
  ]);
  expect(encode(1, 'Escape', 'Control+C', 'Shift+Enter', 'Enter', 'a', 'F3')).toEqual([
    '\x1b[27u',
    '\x1b[99;5u',
    '\x1b[13;2u',
    '\r',
    'a',
    '\x1b[13~',
  ]);
  expect(encode(8, 'Enter', 'A')).toEqual(['\x1b[13u', '\x1b[97;2u']);
  expect(encode(3, 'Escape')).toEqual(['\x1b[27u\x1b[27;1:3u']);
  expect(() => encode(0, 'Ctrl+C')).toThrow(/Unknown modifier 'Ctrl'\. The nearest names are: .*Control/);
  expect(() => encode(0, 'Up')).toThrow(/Unknown key 'Up'\. The nearest names are: .*ArrowUp/);
});

for (const [kittyFlags, expected] of [
  [
    0,
    {
      'Control+3': '\x1b',
      'Control+4': '\x1c',
      'Control+5': '\x1d',
      'Control+7': '\x1f',
      'Control+8': '\x7f',
    },
  ],
  [0, { 'Control+9': '9', 'Control+_': '\x1f', 'Control+~': '\x1e', 'Control+ß': 'ß', NumpadEnter: '\r' }],
  [1, { 'Control+_': '\x1b[45;6u', 'Control+Shift+Minus': '\x1b[45;6u', 'Alt+?': '\x1b[47;4u', _: '_' }],
  [1, { NumpadEnter: '\x1b[57414u', 'Shift+NumpadEnter': '\x1b[57414;2u' }],
  [5, { 'Control+_': '\x1b[45:95;6u', 'Control+Shift+q': '\x1b[113:81;6u', 'Control+C': '\x1b[99;5u' }],
  [5, { 'Shift+Enter': '\x1b[13;2u' }],
  [7, { 'Control+_': '\x1b[45:95;6u\x1b[45:95;6:3u' }],
  [28, { '!': '\x1b[49:33;2;33u', A: '\x1b[97:65;2;65u', a: '\x1b[97;1;97u' }],
]) {
  test(`with kitty flags ${kittyFlags}: ${Object.keys(expected).join(', ')}`, () => {
    const encoded = Object.keys(expected).map((key) => [key, encodeKey(key, { kittyFlags })]);

    expect(Object.fromEntries(encoded)).toEqual(expected);
  });
}

/** Says nothing until `q`, and then names the keys as Node's readline took them. */
const silentReader = (more = '') =>
  node(`readline.emitKeypressEvents(process.stdin, { escapeCodeTimeout: 20 }); const seen = [];
    process.stdin.setRawMode(true).on('keypress', (_, { name, meta }) => {
      seen.push(meta && name !== 'escape' ? 'alt+' + name : name);
      if (name === 'q') console.log('keys:', ...seen);
    }); console.log('ready'); ${more}`);

for (const method of ['press', 'type', 'paste']) {
  test(`Escape stays apart from a ${method} that follows it`, async ({ workspace }) => {
    const terminal = await workspace.launch(...silentReader());
    await expect(terminal).toShow('ready');

    await terminal.press('Escape');
    await terminal[method]('q');

    await expect(terminal).toShow(/^keys: .*q$/);
    expect(terminal.text()).toContain('keys: escape q');
  });
}

test('input that is sent all at once keeps its order', async ({ workspace }) => {
  const terminal = await workspace.launch(...silentReader());
  await expect(terminal).toShow('ready');

  await Promise.all([terminal.type('a'), terminal.press('b'), terminal.type('c'), terminal.press('q')]);

  await expect(terminal).toShow('keys: a b c q');
});

function keyboardOnPaper() {
  const written = [];
  const parts = { write: (text) => written.push(text), hasEnded: () => false, ending: new Signal() };
  const keyboard = new Keyboard(parts);
  return { keyboard, written, press: (key) => keyboard.send({ isKey: true, encode: () => key }) };
}

/** Runs `act` with the clock held, so that a busy machine cannot put time between its lines. */
function inOneInstant(act, { laterMs = 0 } = {}) {
  const instant = performance.now() + laterMs;
  performance.now = () => instant;
  try {
    return act();
  } finally {
    delete performance.now;
  }
}

test('a key waits for the answer to the one before, and not at all when that has come', async () => {
  const { keyboard, written, press } = keyboardOnPaper();

  void press('\x1b');
  keyboard.noteOutput();
  void press('\x1b');
  const waiting = press('q');
  expect(written).toEqual(['\x1b', '\x1b']);

  await waiting;
  expect(written).toEqual(['\x1b', '\x1b', 'q']);
});

test("a spinner's next frame is no answer to Escape", async () => {
  const { keyboard, written, press } = keyboardOnPaper();
  await new Promise((resolve) => {
    let frames = 0;
    const spinner = setInterval(() => {
      keyboard.noteOutput();
      if (++frames === 5) resolve(clearInterval(spinner));
    }, 15);
  });

  // Long enough after the last frame that it cannot be one under way.
  const waiting = inOneInstant(
    () => {
      void press('\x1b');
      keyboard.noteOutput();
      return press('q');
    },
    { laterMs: 80 },
  );

  expect(written).toEqual(['\x1b']);
  await waiting;
});

test('the rest of a frame that was under way is no answer to Escape', async () => {
  const { keyboard, written, press } = keyboardOnPaper();

  const waiting = inOneInstant(() => {
    keyboard.noteOutput();
    void press('\x1b');
    keyboard.noteOutput();
    return press('q');
  });

  expect(written).toEqual(['\x1b']);
  await waiting;
});

test('a key that was waiting when the program ended is dropped', async ({ workspace }) => {
  const terminal = await workspace.launch('sh', ['-c', 'stty raw -echo; echo ready; head -c 1 >/dev/null']);
  await expect(terminal).toShow('ready');

  await Promise.all([terminal.press('Escape'), terminal.press('q')]);

  await expect(terminal).toHaveExited({ exitCode: 0 });
});

test('a line that the terminal would cut short is refused whole', async ({ workspace }) => {
  const terminal = await workspace.launch('sh', ['-c', 'stty -echo; echo ready; wc -c']);
  await expect(terminal).toShow('ready');

  for (const method of ['type', 'paste', 'submit']) {
    await expect(terminal[method](`short\n${'é'.repeat(2048)}`)).rejects.toThrow(
      'A line of 4096 bytes was not sent',
    );
  }
  await terminal.paste(`${'k'.repeat(999)}\n`.repeat(10));
  await terminal.endInput();

  await expect(terminal).toShow(/^10000$/);
});

test('a line that grows too long in pieces is a doubt', async ({ workspace }) => {
  const terminal = await workspace.launch('cat', []);

  await terminal.type('k'.repeat(3000));
  await terminal.type('k'.repeat(3000));

  expect(takeDoubts(terminal)).toEqual([expect.stringContaining('A line has grown to 6000 bytes')]);
});

const MODES = {
  'no mode': ['', '\x1b[A\x1ba\rb'],
  'application cursor keys': ['\x1b[?1h', '\x1bOA\x1ba\rb'],
  'the kitty keyboard': ['\x1b[>1u', '\x1b[A\x1b[27ua\rb'],
  'the kitty keyboard left again': ['\x1b[>1u\x1b[<u', '\x1b[A\x1ba\rb'],
  'bracketed paste': ['\x1b[?2004h', '\x1b[A\x1b\x1b[200~a\rb\x1b[201~'],
};

for (const [mode, [setUp, expected]] of Object.entries(MODES)) {
  test(`keys and pastes follow ${mode}`, async ({ workspace }) => {
    const terminal = await listen(workspace, setUp);

    await terminal.press('ArrowUp');
    await terminal.press('Escape');
    await terminal.paste('a\nb');

    await expect(terminal).toShow(got(expected));
  });
}

test('submit is not taken for a paste', async ({ workspace }) => {
  const terminal = await workspace.launch(
    ...node(`let last = 0; process.stdin.setRawMode(true).on('data', (text) => {
      if (!String(text).includes('\\r')) { last = Date.now(); process.stdout.write(text); }
      else console.log(text.length === 1 && Date.now() - last > 120 ? ' submitted' : ' newline');
    }); console.log('ready');`),
  );
  await expect(terminal).toShow('ready');

  await terminal.submit('a prompt');

  await expect(terminal).toShow('a prompt submitted');
});

test("an agent's submit presses no Enter on a text that was not echoed", async ({ workspace }) => {
  const popUp = `#!/bin/sh\nstty raw -echo; printf 'Ready. Enter installs the update.'; cat > keys`;
  await workspace.write({ 'pop-up': popUp });
  fs.chmodSync(workspace.file('pop-up').path, 0o755);
  const cli = {
    command: 'pop-up',
    install: '',
    headless: () => [],
    ready: /Ready/,
    interrupt: ['Escape'],
    quit: '/exit',
  };
  const provider = defineProvider({ name: 'pop-up', protocol: 'openai-chat', connect: () => ({}), cli });
  const settings = readRunSettings({ PATH: process.env.PATH, E2E_POP_UP_BIN: workspace.file('pop-up').path });
  const scenario = await Scenario.open({ name: 'pop-up', rootDir: workspace.projectDir, provider, settings });
  const terminal = await scenario.agent().launch();
  scenario.timeline.patience = () => 100;

  await expect(terminal.submit('hello')).rejects.toThrow('was not echoed, so Enter was not pressed');

  await terminal.type('!');
  await expect(scenario.workspace.file('keys')).toHaveContent('hello!');
  await endScenario(scenario, { status: 'skipped' });
});

test('submit waits for a redraw after each of keysBeforeEnter', async ({ workspace }) => {
  // Like a slow UI, it draws something else at once, and the key's effect later. Until then Enter is a line break.
  const terminal = await workspace.launch(
    ...node(`let drawing = 0; process.stdin.setRawMode(true).on('data', (text) => {
      if (String(text).includes('\\r')) return console.log(drawing || text.length > 1 ? ' newline' : ' submitted');
      drawing++;
      process.stdout.write('\\x1b[?25l\\x1b7\\x1b[9H' + Math.random() + '\\x1b8');
      setTimeout(() => { drawing--; process.stdout.write(String(text).replace('\\x1b[', ' key ')); }, 30);
    }); console.log('ready');`),
    { enterDelayMs: 0, keysBeforeEnter: ['ArrowLeft', 'ArrowRight'] },
  );
  await expect(terminal).toShow('ready');

  await terminal.submit('a prompt');

  await expect(terminal).toShow('a prompt key D key C submitted');
});

test('a paste larger than the pty arrives whole', async ({ workspace }) => {
  const terminal = await workspace.launch('sh', ['-c', 'stty raw -echo; echo ready; head -c 300000 | wc -c']);
  await expect(terminal).toShow('ready');

  await terminal.paste('x'.repeat(300_000));

  await expect(terminal).toShow('300000');
});

test('click and wheel', async ({ workspace }) => {
  const terminal = await listen(workspace, '\x1b[?1000h\x1b[?1006h');
  const deaf = await listen(workspace, '');

  await terminal.getByText('ot').click();
  await terminal.wheel(-1, { row: 2, col: 3 });

  await expect(terminal).toShow(got('\x1b[<0;2;1M\x1b[<0;2;1m\x1b[<64;4;3M'));
  await expect(deaf.click({ row: 0, col: 0 })).rejects.toThrow('has not turned on mouse reporting');
  await expect(terminal.click({ row: 99, col: 0 })).rejects.toThrow('outside the 100×30 screen');
});

test('resize, signals and the end of input reach the program', async ({ workspace }) => {
  const terminal = await workspace.launch(
    ...node(`process.stdout.on('resize', () => console.log('size', process.stdout.getWindowSize().join('x')));
      process.on('SIGUSR2', () => console.log('signalled')); process.stdin.resume(); console.log('ready');`),
  );
  await expect(terminal).toShow('ready');

  await terminal.resize(50, 10);
  await terminal.kill('SIGUSR2');

  await expect(terminal).toShow('size 50x10');
  await expect(terminal).toShow('signalled');
  await expect(terminal.resize(0, 10)).rejects.toThrow('A terminal cannot be 0×10');
  await terminal.endInput();
  await expect(terminal).toHaveExited({ exitCode: 0 });
  await expect(terminal.press('Enter')).rejects.toThrow('Press Enter failed: node exited with code 0');
});

const QUERIES = {
  cursor: ['\x1b[2;3H\x1b[6n', '\x1b[2;3R'],
  attributes: ['\x1b[c', '\x1b[?1;2c'],
  'synchronized output': ['\x1b[?2026$p', '\x1b[?2026;2$y'],
  background: ['\x1b]11;?\x07', '\x1b]11;rgb:0000/0000/0000\x1b\\'],
  'light background': ['\x1b]11;?\x1b\\\x1b[?996n', '\x1b]11;rgb:ffff/ffff/ffff\x1b\\\x1b[?997;2n', 'light'],
  palette: ['\x1b]4;196;?\x07', '\x1b]4;196;rgb:ffff/0000/0000\x1b\\'],
  size: ['\x1b[18t\x1b[14t', '\x1b[8;30;100t\x1b[4;480;800t'],
  version: ['\x1b[>q', '\x1bP>|fleetwright(1)\x1b\\'],
  keyboard: ['\x1b[>5u\x1b[?u', '\x1b[?5u'],
  capabilities: ['\x1bP+q436f\x1b\\', '\x1bP1+r436f=323536\x1b\\'],
};

for (const [name, [query, answer, colorScheme]] of Object.entries(QUERIES)) {
  test(`answers the query for the ${name}`, async ({ workspace }) => {
    const terminal = await listen(workspace, query, { colorScheme });

    await expect(terminal).toShow(got(answer));
  });
}
