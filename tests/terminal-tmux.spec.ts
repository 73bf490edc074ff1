import { expect, test } from 'fleetwright';
import which from 'which';
import { BUILT_IN_PROVIDERS } from '../helpers/providers/registry.js';
import { on } from './support/providers.js';

const LINES = Array.from(
  { length: 200 },
  (_, index) => `line ${index + 1}\tüber 漢字 ${'wide '.repeat(index % 30)}`,
);

/** Plays what a terminal received into tmux, and gives tmux's screen. */
async function screenInTmux(workspace, output) {
  await workspace.write({ '~/output': `${output}\x1b]2;played\x07`, '~/.tmux.conf': 'set -g status off' });
  const tmux = async (...args) => (await workspace.run('tmux', ['-u', '-S', '../tmux.sock', ...args])).stdout;
  await tmux(
    'new-session',
    '-d',
    '-x',
    '100',
    '-y',
    '30',
    'stty raw -echo; cat ~/output; exec tail -f /dev/null',
  );
  await expect.poll(() => tmux('display-message', '-p', '#{pane_title}')).toBe('played\n');
  return (await tmux('capture-pane', '-p')).replace(/[^\S\n]+$/gm, '').trimEnd();
}

async function expectSameAsTmux(workspace, terminal) {
  // Both are read in one turn of the event loop, between two reads of the pty.
  const [ours, output] = [terminal.text(), terminal.record.stdout.text()];
  // eslint-disable-next-line no-control-regex
  const wholeFrames = output.replace(/\x1b\[\?2026h(?![\s\S]*\x1b\[\?2026l)[\s\S]*$/, '');
  expect(ours).toBe(await screenInTmux(workspace, wholeFrames));
}

test.skip(
  !['tmux', 'vim', 'less'].every((name) => which.sync(name, { nothrow: true })),
  'it needs tmux, vim and less on PATH',
);

test('vim looks as it does in tmux, with splits and scroll regions', async ({ workspace }) => {
  await workspace.write({ 'a.txt': LINES.join('\n') });
  const terminal = await workspace.launch('vim', ['-u', 'NONE', '-i', 'NONE', '-n', '-N', 'a.txt']);
  await expect(terminal).toShow('line 1 ');
  await terminal.type(':split\r:echo "split"."ready"\r');
  await expect(terminal).toShow('splitready');
  await terminal.type('\x05\x05\x05\x19ddOnew text');
  await expect(terminal).toShow('new text');

  await expectSameAsTmux(workspace, terminal);
});

test('less looks as it does in tmux, and leaves the screen as it found it', async ({ workspace }) => {
  await workspace.write({ 'a.txt': LINES.join('\n') });
  const terminal = await workspace.launch('sh', ['-c', 'echo before; less a.txt']);
  await expect(terminal).toShow('a.txt');
  await terminal.type('  kkk/line 150\r');
  await expect(terminal).toShow('line 151');

  await expectSameAsTmux(workspace, terminal);

  await terminal.press('q');
  await terminal.waitForExit();
  expect(terminal.text()).toBe('before');
});

for (const { name } of BUILT_IN_PROVIDERS) {
  const onProvider = on(name);

  onProvider(`${name} looks as it does in tmux`, async ({ agent, model, workspace }) => {
    model.when({}).say('# Title\n\n- 漢字 **bold**\n- last item');
    const terminal = await agent.launch();
    await terminal.submit('hello');
    await expect(terminal).toShow('last item');
    await terminal.idle();

    await expectSameAsTmux(workspace, terminal);
  });
}
