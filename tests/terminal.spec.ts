import { expect, test } from 'fleetwright';
import { errorOf, node, STAY } from './support/programs.js';

test('a program gets a real terminal and its input', async ({ workspace }) => {
  const terminal = await workspace.launch(
    'sh',
    ['-c', 'stty size; printf "name? "; read n; echo "hello $n"'],
    {
      cols: 60,
      rows: 9,
    },
  );
  await expect(terminal).toShow('name? ');

  await terminal.type('Adx');
  await terminal.press('Backspace');
  await terminal.submit('a');

  await expect(terminal).toHaveExited({ exitCode: 0 });
  expect(terminal.text()).toBe('9 60\nname? Ada\nhello Ada');
});

test('a wait with no timeout fails when the program dies, and shows the screen', async ({ workspace }) => {
  const terminal = await workspace.launch('sh', ['-c', 'echo Writen.; exit 7']);

  const error = await errorOf(() => expect(terminal).toShow('Written.', { timeout: 0 }));

  expect(error.message).toMatch(
    /^expect\(terminal\)\.toShow\('Written\.'\) failed: sh exited with code 7 after \d+ ms/,
  );
  expect(error.message).toMatch(/┌─ 100×30 ─+┐\n│ Writen\. +│\n└─+┘/);
  expect(error.message).toContain("Nearest text, on row 0: 'Writen.'");
});

test('a killed program has a signal and no code', async ({ workspace }) => {
  const terminal = await workspace.launch(...node(STAY));

  await terminal.kill('SIGKILL');

  await expect(terminal).toHaveExited({ signal: 'SIGKILL' });
  await expect(terminal).not.toHaveExited({ exitCode: 0 });
  await expect(terminal.type('x')).rejects.toThrow('was killed by SIGKILL');
});

test('no output is lost when a program exits at once', async ({ workspace }) => {
  const lastLines = [];
  for (let run = 0; run < 40; run++) {
    const terminal = await workspace.launch('seq', ['-f', 'line %g of a long listing', '2000']);
    await terminal.waitForExit();
    lastLines.push(terminal.text().split('\n').at(-1));
  }

  expect(new Set(lastLines)).toEqual(new Set(['line 2000 of a long listing']));
});
