import { expect, test } from 'fleetwright';
import { failure, isAlive, node, printing, STAY, stepping, takeDoubts } from './support/programs.js';

const SOON = { timeout: 200 };
const sh = (script) => ['sh', ['-c', script]];

test('a run has pipes, which can be opened by name', async ({ workspace }) => {
  const script =
    'for fd in 0 1 2; do test -p /dev/fd/$fd || exit 1; done; cat /dev/stdin >/dev/stdout; echo careful >/dev/stderr';

  expect(await workspace.run(...sh(script), { input: 'notes' })).toMatchObject({
    exitCode: 0,
    stdout: 'notes',
    stderr: 'careful\n',
  });
  expect((await workspace.run('wc', ['-c'], { input: 'x'.repeat(1e6) })).stdout.trim()).toBe('1000000');
  expect((await workspace.run('true', [], { input: 'x'.repeat(1e6) })).exitCode).toBe(0);
});

test('a process that is left is named, however it hides, and one that goes is not', async ({ workspace }) => {
  const secret = workspace.secret('hunter2-hunter2');
  const left = await workspace.run(...sh(`env -i sleep 601 & setsid sh -c 'sleep 602; : ${secret}' &`));
  const clean = await workspace.run(...sh('sleep 600 & kill $!'));
  const terminal = await workspace.launch(...sh('trap "" HUP; sleep 603 &'));

  await expect(left).toHaveLeftProcesses();
  await expect(clean).not.toHaveLeftProcesses();
  const message = await failure(() => expect(left).not.toHaveLeftProcesses(SOON));
  expect(message).toMatch(/\d+ {2}sleep 601\n[^]*sleep 602; : \*{15}/);
  expect(await failure(() => expect(clean).toHaveLeftProcesses())).toContain(
    'nothing that it started is running',
  );
  await expect(terminal).toHaveLeftProcesses();
});

test('neither check holds, negated or not, for a program that hangs, was closed or is none', async ({
  workspace,
}) => {
  const terminal = await workspace.launch(...printing('ready'));
  const messages = (matcher, receiver = terminal) =>
    Promise.all([
      failure(async () => expect(receiver)[matcher](SOON)),
      failure(async () => expect(receiver).not[matcher](SOON)),
    ]);
  const both = (text) => [expect.stringContaining(text), expect.stringContaining(text)];

  expect(await messages('toHaveLeftProcesses')).toEqual(both('timed out'));
  expect(await messages('toBeRestored')).toEqual(both('timed out'));
  await terminal.close();
  expect(await messages('toHaveLeftProcesses')).toEqual(both('has been killed'));
  expect(await messages('toBeRestored')).toEqual(both('was closed before'));
  expect(await messages('toHaveLeftProcesses', { exitCode: 0 })).toEqual(both('the result of a run'));
});

const MODES = [
  ['[?1049h', '[?1049l', 'alternate screen'],
  ['[?25l', '[?25h', 'cursor is hidden'],
  ['[?2004h', '[?2004l', 'mode 2004'],
  ['[?1002;1006h', '[?1002;1006l', 'mode 1002'],
  ['[?1004h', '[?1004l', 'focus reports'],
  ['[?1h', '[?1l', 'cursor keys'],
  ['[?7l', '[?7h', 'wrapping is off'],
  ['[?2031h', '[?2031l', 'mode 2031'],
  ['[>1u', '[<u', 'kitty keyboard'],
  ['[>4;2m', '[>4m', 'modifyOtherKeys'],
  ['[2;5r', '[r', 'scroll region'],
  ['[31m', '[m', 'a colour'],
];

test('each mode that is left is named, and none that was put back', async ({ workspace }) => {
  const printf = (codes) => `printf '${codes.map((code) => `\\033${code}`).join('')}'`;
  const [on, off] = [printf(MODES.map(([set]) => set)), printf(MODES.map(([, reset]) => reset).reverse())];
  const broken = await workspace.launch(...sh(`${on}; stty raw -echo`));
  const mended = await workspace.launch(...sh(`was=$(stty -g); ${on}; stty raw -echo; ${off}; stty "$was"`));
  const reset = await workspace.launch(...sh(`${on}; printf '\\033c\\033[?25h'`));

  const message = await failure(() => expect(broken).toBeRestored());

  for (const name of [...MODES.map((mode) => mode[2]), 'raw mode is on', 'echo is off'])
    expect(message).toContain(name);
  await expect(broken).not.toBeRestored();
  await expect(mended).toBeRestored();
  await expect(reset).toBeRestored();
  expect(await failure(() => expect(mended).not.toBeRestored())).toContain('Every mode is as it was');
});

test('a hang-up reaches the program, beside another terminal, and ends the input', async ({ workspace }) => {
  const plain = await workspace.launch('sleep', ['600']);
  const deaf = await workspace.launch(
    ...sh('trap "" HUP; echo $$.; cat; echo late || touch gone; sleep 600'),
  );
  await expect(deaf).toShow(`${deaf.pid}.`);

  await plain.hangUp();
  await deaf.hangUp();

  await expect(plain).toHaveExited();
  await expect(workspace.file('gone')).toExist();
  expect([plain.record.exit.signal, isAlive(deaf.pid)]).toEqual(['SIGHUP', true]);
  expect(await failure(deaf.press('a'))).toContain('the terminal has hung up');
});

test('output and clears count from a mark', async ({ workspace, model }) => {
  const secret = workspace.secret('hunter2-hunter2');
  const frames = [
    '\x1b[1G\x1b[0J> one',
    `\x1b[2J\x1b[3J\x1b[Htwo\n${secret}`,
    '\x1b[H\x1b[Jthree',
    '\x1bcfour',
  ];
  const terminal = await workspace.launch(...stepping(...frames));
  const other = await workspace.launch(...printing('other'));
  await expect(terminal).toShow('one');
  await expect(terminal).not.toHaveCleared();
  expect(await failure(() => expect(terminal).toHaveCleared(SOON))).toContain('has not been cleared');
  const marks = [];
  for (const text of ['two', 'three', 'four']) {
    marks.push(terminal.mark());
    await terminal.press('k');
    await expect(terminal).toShow(text);
  }

  expect([terminal.clears(), ...marks.map((after) => terminal.clears({ after }))]).toEqual([3, 3, 2, 1]);
  expect(terminal.output({ after: marks[1] })).toBe(frames[2] + frames[3]);
  expect(terminal.output()).toContain(`> one\x1b[2J\x1b[3J\x1b[Htwo\r\n${'*'.repeat(15)}`);
  await expect(terminal).toHaveCleared({ after: marks[2] });
  expect(await failure(() => expect(terminal).not.toHaveCleared({ after: marks[2] }))).toMatch(
    /erased this frame:\n.*\n│ three/,
  );
  expect(() => terminal.clears({ after: other.mark() })).toThrow('another terminal');
  terminal.output({ since: marks[0] });
  expect(takeDoubts(model)).toEqual([expect.stringContaining('"since" of output() is unknown')]);
});

test('output that was too long to keep is a doubt, unless the mark is later', async ({
  workspace,
  model,
}) => {
  const terminal = await workspace.launch(...sh('head -c 2300000 /dev/zero; echo full; read _; printf end'));
  await expect(terminal).toShow('full');
  const after = terminal.mark();
  await terminal.press('Enter');
  await terminal.waitForExit();

  expect(terminal.output({ after })).toMatch(/^\s*end$/);
  expect(takeDoubts(model)).toEqual([]);
  expect(terminal.output()).toContain('characters dropped');
  expect(takeDoubts(model)).toEqual([expect.stringContaining('too long to keep')]);
});

test('resources count what a program has started, also after that has ended', async ({ workspace }) => {
  const [file, [, work]] = node(
    'const kept = Buffer.alloc(2e8, 1); while (process.cpuUsage().user < 4e5); console.log("worked"); process.stdin.once("data", () => process.exit(kept[0] - 1))',
  );
  const terminal = await workspace.launch('sh', ['-c', '"$0" -e "$1"; echo over; read _', file, work]);
  const idle = await workspace.launch(...node(`console.log('idle'); ${STAY}`));
  await expect(terminal).toShow('worked');
  await expect(idle).toShow('idle');
  const during = terminal.resources();
  await terminal.press('Enter');
  await expect(terminal).toShow('over');

  expect(during.peakMemoryMb).toBeGreaterThan(idle.resources().peakMemoryMb + 150);
  expect(during.cpuMs).toBeGreaterThanOrEqual(380);
  expect(terminal.resources().cpuMs).toBeGreaterThanOrEqual(during.cpuMs);
  expect(terminal.resources().cpuMs).toBeLessThan(1.9 * during.cpuMs);
  const { resources } = await workspace.run(file, [
    '-e',
    'const kept = Buffer.alloc(2e8, 1); while (process.cpuUsage().user < 6e5 * kept[0]);',
  ]);
  expect(resources.peakMemoryMb).toBeGreaterThan(190);
  expect(resources.cpuMs).toBeGreaterThan(200);
});
