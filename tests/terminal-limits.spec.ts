import net from 'node:net';
import { expect, test } from 'fleetwright';
import { transcriptText } from '../helpers/evidence/transcript-text.js';
import { node, takeDoubts } from './support/programs.js';

test('a flood keeps its head and tail, and says what was dropped', async ({ workspace, model }) => {
  const terminal = await workspace.launch(...node(`console.log('head' + 'x'.repeat(5e6) + '\\ntail')`));

  await expect(terminal).toShow(/^tail$/);
  const transcript = transcriptText(model.timeline);
  expect(transcript.length).toBeLessThan(2.2e6);
  expect(transcript).toMatch(/\nheadx+\n\[fleetwright: \d+ characters dropped here.*\nx+\ntail/);
});

test('a program that prints for ever can still be waited on and stopped', async ({ workspace }) => {
  const terminal = await workspace.launch('yes', ['more']);
  await expect(expect(terminal).toShow('never', { timeout: 200 })).rejects.toThrow('timed out after 200 ms');

  await terminal.press('Control+C');

  await expect(terminal).toHaveExited({ signal: 'SIGINT' });
});

test('run keeps the head and tail of too much output, and reading it is a doubt', async ({
  model,
  workspace,
}) => {
  const { stdout } = await workspace.run(...node(`console.log('head' + 'x'.repeat(4e7) + 'tail')`));

  expect(stdout.length).toBeLessThan(3.3e7);
  expect([stdout.slice(0, 5), stdout.slice(-6), stdout.includes('characters dropped here')]).toEqual([
    'headx',
    'xtail\n',
    true,
  ]);
  expect(takeDoubts(model)).toEqual([expect.stringContaining('too long to keep')]);
});

test('a character split across reads arrives whole, in a terminal and in a run', async ({ workspace }) => {
  const code = `const bytes = Buffer.from('漢'.repeat(30000)); for (let at = 0; at < bytes.length; at += 1000) process.stdout.write(bytes.subarray(at, at + 1000));`;
  const terminal = await workspace.launch(...node(code));
  await terminal.waitForExit();

  expect(terminal.scrollback().replaceAll('\n', '')).toBe('漢'.repeat(30_000));
  expect((await workspace.run(...node(code))).stdout).toBe('漢'.repeat(30_000));
});

test('the exit is seen while a child still holds the terminal', async ({ workspace }) => {
  const terminal = await workspace.launch('sh', ['-c', 'trap "" HUP; tail -f /dev/null & echo last; exit 4']);

  await expect(terminal).toHaveExited({ exitCode: 4 });
  expect(terminal.text()).toBe('last');
});

test("a subject's Unix socket fits in its temp folder, whatever the length of this test's title", async ({
  workspace,
}) => {
  const terminal = await workspace.launch(
    ...node(`const file = path.join(os.tmpdir(), 'a-subject-daemon-with-a-long-name.sock');
      net.createServer((socket) => socket.end('hello')).listen(file, () => console.log(file));`),
  );
  await expect(terminal).toShow('.sock');

  await expect(workspace.file(terminal.text())).toExist();
  expect(String((await net.connect(terminal.text()).toArray())[0])).toBe('hello');
});
