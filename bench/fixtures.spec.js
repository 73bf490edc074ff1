import { test as plain } from '@playwright/test';
import { expect, test } from '../dist/fixtures/index.js';
import { median, SUBJECT, timed } from './measure.js';
import { rawPty, SIZE } from './raw-pty.js';

for (let round = 0; round < 40; round++) {
  plain(`raw ${round}`, async () => {
    const program = rawPty(['prompt']);
    await program.wait('ready>');
    program.send('hello\r');
    await program.wait('echo:hello');
    await program.close();
  });

  test(`whole ${round}`, async ({ workspace }) => {
    const terminal = await workspace.launch(process.execPath, [SUBJECT, 'prompt'], SIZE);
    await expect(terminal).toShow('ready>');
    await terminal.type('hello\r');
    await expect(terminal).toShow('echo:hello');
  });
}

test('keys', async ({ workspace }) => {
  const terminal = await workspace.launch(process.execPath, [SUBJECT, 'keys'], SIZE);
  await expect(terminal).toShow('ready>');
  const times = [];
  for (let count = 1; count <= 300; count++) {
    const press = async () => {
      await terminal.press('k');
      await expect(terminal).toShow(`key ${count}.`);
    };
    times.push(await timed(press));
  }
  test.info().annotations.push({ type: 'ms', description: String(median(times)) });
});
