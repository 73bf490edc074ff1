import vm from 'node:vm';
import fc from 'fast-check';
import { expect, providers } from 'fleetwright';
import { Printer } from '../helpers/codegen/printer.js';
import { textsInPatch } from '../helpers/providers/patch.js';
import { Secrets } from '../helpers/text/secrets.js';
import { choose, commandFile, enter, made, recordAgent, startCodegen } from './support/codegen.js';
import { REAL_KEY } from './support/live.js';
import { expectRestored } from './support/person.js';
import { on } from './support/providers.js';

const HOSTILE = 'it\'s `${x}` \\ "q"';
const PASSWORD = 'open-sesame-4817';

const ASK = `fetch(process.env.ANTHROPIC_BASE_URL + "/v1/messages", {
  method: "POST",
  headers: { "x-api-key": process.env.ANTHROPIC_API_KEY },
  body: JSON.stringify({ model: "m", max_tokens: 99, messages: [{ role: "user", content: "advice?" }] }),
}).then((response) => response.json()).then(({ content }) => console.log(content[0].text))`;

/** Prints a clock, asks for a name and a password, writes a file, and asks the model. */
const WIZARD = `#!/bin/sh
echo "Started at $(date +%T.%N) in $PWD"
printf 'Your name: '; read -r name
stty -echo; printf 'Password: '; read -r password; stty echo
printf '\\n%s\\n' "Welcome aboard, code 77"
printf '%s\\n' "$name" "$PWD" "$password" > "name.txt"
${process.execPath} -e '${ASK}'
printf 'Leave now? '; read -r _
`;

const test = on('claude');
test.describe.configure({ timeout: 120_000 });

test(
  'a session with a command gives a test that passes, and fails when the command goes wrong',
  { tag: '@slow' },
  async ({ inner, workspace }) => {
    await workspace.write({ 'bin/wizard': WIZARD });
    await workspace.run('chmod', ['+x', 'bin/wizard']);
    const terminal = await startCodegen(workspace, ['--', 'bin/wizard', '--help']);
    await expect(terminal).toShow('Your name:');
    await terminal.type('x\x7f');
    await enter(terminal, HOSTILE);
    await expect(terminal).toShow('Password:');
    await terminal.type(`${PASSWORD}\r`);
    await expect(terminal).toShow('Leave now?');
    await choose(terminal, 'a');
    await enter(terminal, 'code 78');
    await expect(terminal).toShow('That is not on the screen.');
    await terminal.type('\x7f7\r');
    await expect(terminal).toShow('Added.');
    await terminal.press('Enter');
    await expectRestored(terminal, 0);

    const source = made(workspace);
    await expect(terminal).toShow('Set TEST_SECRET_1');
    expect(source).toContain("await expect(terminal).toShow('Your name:');");
    expect(source).toContain("await expect(terminal).toShow('code 77');");
    expect(source).toContain("model.when({ user: 'advice?' }).say('This is stock reply 1.');");
    expect(source).not.toMatch(new RegExp(`${PASSWORD}|${workspace.root}|\\d:\\d\\d`));
    expect(inner.leftovers()).toEqual([]);

    const env = { TEST_SECRET_1: PASSWORD };
    await workspace.write({
      'bin/wrong': WIZARD.replace('"$name"', 'nobody'),
      'wrong.spec.ts': source.replace('bin/wizard', 'bin/wrong').replace(/(['"])made\1/, "'wrong'"),
    });
    await workspace.run('chmod', ['+x', 'bin/wrong']);
    const { byTitle } = await inner.run({}, { env });
    expect(byTitle['made'].error || byTitle['made'].status).toBe('passed');
    expect(byTitle['wrong'].error).toContain('toHaveContent');
  },
);

test('what a live model did becomes a script in portable tools', async ({ inner, workspace, model }) => {
  await expectRestored(await recordAgent({ workspace, model }, providers.claude, 'anthropic'), 0);

  const source = made(workspace);
  expect(source).toContain(".call(tool.write('hello.txt', 'hi\\n'))");
  expect(source.match(/(?<=await terminal\.)\w+/g)).toEqual(['submit', 'approve', 'idle']);
  expect(source).not.toContain(REAL_KEY);
  const { tests } = await inner.run({});
  expect(tests.map(({ error, status }) => error || status)).toEqual(['passed']);
});

test('input that is not echoed is not written, whatever the question', async ({ workspace }) => {
  const script = `printf 'Name: '; read -r _; stty -echo; printf 'And now?\\n> '; read -r _; echo Saved`;
  const terminal = await startCodegen(workspace, ['--', 'sh', '-c', script]);
  await expect(terminal).toShow('Name:');
  await enter(terminal, 'Ada Lovelace');
  await expect(terminal).toShow('And now?');

  await terminal.type(`${PASSWORD}\r`);

  await expectRestored(terminal, 0);
  expect(made(workspace)).toMatch(/Ada Lovelace[^]*TEST_SECRET_1/);
  expect(made(workspace)).not.toContain(PASSWORD);
});

test('the terminal is restored when codegen is killed', async ({ workspace }) => {
  const terminal = await startCodegen(workspace, ['--', 'sh', '-c', 'echo parent $PPID.; cat']);
  const parent = terminal.getByText(/(?<=parent )\d+(?=\.)/);
  await expect(parent).toBeOnScreen();

  process.kill(Number(parent.text()), 'SIGKILL');

  await expectRestored(terminal, 137);
});

test('codegen refuses what it cannot do, and overwrites nothing', async ({ workspace }) => {
  await workspace.write({ 'old.spec.ts': 'mine' });
  for (const [args, message] of [
    [['-o', 'old.spec.ts', '--', 'cat'], 'old.spec.ts exists, and codegen overwrites nothing'],
    [['-o', 'a.spec.ts', '--agent', 'claude', '--', 'cat'], 'either --agent NAME, or a command'],
    [['-o', 'a.spec.ts', '--', 'cat'], 'codegen needs your terminal'],
  ]) {
    const result = await workspace.run(await commandFile(), ['codegen', ...args]);
    expect(result).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(message) });
  }
  await expect(workspace.file('old.spec.ts')).toHaveContent('mine');
});

test('any text is printed as a literal that reads back the same, with no path and no secret', () => {
  const printer = new Printer({ '/my/place': 'place' }, new Secrets([PASSWORD]));
  const context = {
    place: '/my/place',
    workspace: { secret: String },
    process: { env: { TEST_SECRET_1: PASSWORD } },
  };
  const piece = fc.oneof(
    fc.string({ unit: 'binary', maxLength: 3 }),
    fc.constantFrom(' /my/place/', ` ${PASSWORD} `, '`', '${', '$', '\\', "'", '"', '\n', '\u2028'),
  );

  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      const text = pieces.join('');
      const source = printer.print({ [text]: [text] });
      expect(JSON.stringify(vm.runInNewContext(`(${source})`, context))).toBe(
        JSON.stringify({ [text]: [text] }),
      );
      expect(source).not.toMatch(/my\/place|sesame/);
    }),
  );
});

test('a patch of one place gives the texts of a portable tool', () => {
  const patch = (body) => `*** Begin Patch\n${body}\n*** End Patch`;

  expect(textsInPatch(patch('*** Add File: a\n+hi'))).toEqual({ text: 'hi\n' });
  expect(textsInPatch(patch('*** Update File: a\n@@\n a\n-b\n+c'))).toEqual({ old: 'a\nb\n', new: 'a\nc\n' });
  expect(textsInPatch(patch('*** Add File: a\n+hi\n*** Add File: b\n+ho'))).toEqual({});
});
