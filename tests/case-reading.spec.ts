import { expect, markdownCases, test } from 'fleetwright';
import { checkFor } from '../helpers/markdown/checks.js';
import { parseCase } from '../helpers/markdown/parse.js';
import { review } from '../helpers/markdown/review.js';
import { valuesIn } from '../helpers/markdown/values.js';

const FENCE = '```';
const GONE = 'File `gone.txt` exists';
const SOUND = '- Exit code is 0';
const VALUES = `${FENCE}values\ntoken: abc\npath: '{{folder}}/a'\n${FENCE}`;

/** What becomes of each Expected section, whose first line is line 1 here. */
async function readings(workspace, sections, { action = 'Do it.', hasJudge = false } = {}) {
  const head = `# Test: a\n\n## Action\n\n${action}\n\n## Expected\n\n`;
  const offset = head.split('\n').length - 1;
  const found = {};
  for (const section of Object.keys(sections)) {
    await workspace.write({ 'a.md': `${head}${section}\n` });
    try {
      const parsed = parseCase(workspace.file('a.md').path);
      const doubts = review(parsed, valuesIn(parsed), hasJudge).map(
        ({ line }) => `doubt at ${line - offset}`,
      );
      const kinds = parsed.expected.map(({ text }) => (checkFor(text) ? 'checked' : 'prose'));
      found[section] = [...kinds, ...doubts].join(', ');
    } catch (error) {
      found[section] = `refused at ${/a\.md:(\d+): /.exec(error.message)[1] - offset}`;
    }
  }
  return found;
}

const all = (reading, ...sections) => Object.fromEntries(sections.map((section) => [section, reading]));

test('a condition that is no bullet is refused, and a remark is a doubt', async ({ workspace }) => {
  const after = (...texts) => texts.map((text) => `${SOUND}\n\n${text}`);
  const sections = {
    ...all(
      'refused at 3',
      ...after(GONE, `-${GONE}`, `• ${GONE}`, `2)${GONE}`, `*${GONE}`, '-It is polite', `> - ${GONE}`),
      ...after(`### ${GONE}`, `<ul><li>${GONE}</li></ul>`, `<!-- why --> ${GONE}`, `<!-- why\n- ${GONE}`),
      ...after(`| 1 | ${GONE} |\n|---|---|`, '| File | `gone.txt` | exists |', `${GONE}\n---`),
    ),
    ...all('refused at 4', ...after(`${FENCE}\n- ${GONE}\n${FENCE}`, `${FENCE}\n${GONE}`)),
    [`${SOUND}\n-${GONE}`]: 'refused at 1',
    [`    - ${GONE}\n\n${SOUND}`]: 'refused at 1',
    [`- File \`a\` lacks\n  ${FENCE}\n  one\n  two\n  ${FENCE}`]: 'refused at 1',
    ...all(
      'checked, doubt at 3',
      ...after('This is slow.', '> Quoted.', '| a | b |\n|---|---|', `${FENCE}text\nsample\n${FENCE}`),
      ...after(`<!-- - ${GONE} -->`, '[x]: done', '<p>Polite.</p>'),
    ),
    ...all(
      'checked',
      ...after('<!-- why -->', '***', VALUES),
      `${SOUND} <!-- why -->`,
      '1) [X] Exit code is 0',
    ),
    ...all(
      'checked',
      `${SOUND}\n\n  ${VALUES.replaceAll('\n', '\n  ')}`,
      `<details>\n\n${SOUND}\n\n</details>`,
    ),
  };

  expect(await readings(workspace, sections)).toEqual(sections);
});

test('words above a checked bullet may not change its sense', async ({ workspace }) => {
  const over = (...parents) => parents.map((parent) => `- ${parent}\n  - ${GONE}`);
  const sections = {
    ...all(
      'refused at 1',
      ...over('None of these is true:', 'Either:', 'At least one of:', '**Not:**', 'None'),
    ),
    ...all('refused at 1', ...over('If it failed:', 'These must not hold', 'The following never happens:')),
    ...all('refused at 1', `### Must not happen\n\n- ${GONE}`, `Any of these:\n\n- ${GONE}`),
    ...all('refused at 1', '- File `a` contains:\n  - `one`\n  - `two`'),
    ...all('checked, checked', ...over(`${GONE}:`, `**${GONE}:**`, GONE)),
    ...all('checked', ...over('The files:', 'All of the following hold:'), `### Files\n\n- ${GONE}`),
    ...all('checked, doubt at 1', ...over('The summary is polite and short:', 'No errors:')),
    '- None of these is true:\n  - It is rude': 'prose',
  };

  expect(await readings(workspace, sections)).toEqual(sections);
});

test('conditions in another section are not lost in silence', async ({ workspace }) => {
  const under = (heading, text = `- ${GONE}`) => `${SOUND}\n\n${heading}\n\n${text}`;
  const sections = {
    ...all(
      'refused at 3',
      under('## Expected files'),
      under('## Expcted'),
      under('# Expectations', '- Polite'),
    ),
    ...all('checked, checked', under('## Expected'), under('### Expected files')),
    ...all('checked, doubt at 5', under('## Notes'), under('## Cleanup'), under('### Setup')),
    ...all('checked, doubt at 3', under('## Expected time', 'A minute.'), under('## Setpu', '    touch a')),
    ...all('checked', under('## Notes', '- See `notes.md`'), under('## Setup', '    test -f a.txt')),
  };

  expect(await readings(workspace, sections)).toEqual(sections);
});

test('a near miss of a checked form is not taken for prose', async ({ workspace }) => {
  const bullets = (...texts) => texts.map((text) => `- ${text}`);
  const misses = bullets(
    ...['File `a` exist', 'Flie `a` exists', 'File a.txt exists', 'File README exists', '`a.txt` exists'],
    ...["File `a` doesn't exist", 'File `a` should contain `b`', 'File `a` exists and contains `b`'],
    ...['Exit code 0', 'Exit code: 0', 'Exit status is zero', 'Exit code is `0`', 'Exit code is 0 (success)'],
    ...[
      'Output includes `a`',
      'Output contains `a` or `b`',
      'Output lacks `a` and `b`',
      'Output contains `a',
    ],
    ...['Tool `run` is called twice', 'Tool `run` is never called', `~~${GONE}~~`, 'File § exists'],
    ...['Output lacks "**a**"', 'Output lacks "a\\_b"'],
  );
  const prose = bullets(
    ...['File `a.md` explains the change', 'The output is polite', 'File `a` contains a polite greeting'],
    'File `a.md` exists, and explains the change',
    ...["It doesn't touch the user's files", 'No tool is called', 'The `halt` result names the minion'],
  );
  const sections = { ...all('refused at 1', ...misses), ...all('prose', ...prose) };
  const judged = all('prose, doubt at 1', '- File `a` exist');

  expect(await readings(workspace, sections)).toEqual(sections);
  expect(await readings(workspace, judged, { hasJudge: true })).toEqual(judged);
});

test('a text that cannot be what was meant is refused or doubted', async ({ workspace }) => {
  const withValues = (...bullets) => bullets.map((bullet) => `- ${bullet}\n\n${VALUES}`);
  const sections = {
    ...all('refused at 1', ...withValues('Output lacks `{{tokn}}`', 'Output contains `{{ Token }}`')),
    ...all('refused at 1', ...withValues('File `{{path}}` does not exist', 'It names {{other}}')),
    ...all('refused at 1', '- Output lacks `{{other}}`', '- Output does not match `/a\\w+/x`'),
    ...all('checked', ...withValues('Output lacks `{{token}}`', 'Output lacks `{{user.name}}`')),
    ...all(
      'checked',
      '- Output contains `{{other}}`',
      '- Output does not match `/a\\w+/gi`',
      '- Output lacks `/usr/`',
    ),
    ...all('checked, doubt at 1', '- Output lacks `/a\\w+/`', '- File `*.log` does not exist'),
    ...all(
      'refused at 3',
      `${SOUND}\n\n${FENCE}values\na: {{b}}\n${FENCE}`,
      `${SOUND}\n\n${FENCE}values\na: /\\w/x\n${FENCE}`,
    ),
  };
  const inPrompt = { [`${SOUND}\n\n${VALUES}`]: 'checked, doubt at -5' };

  expect(await readings(workspace, sections, { action: 'Render {{user.name}}.' })).toEqual(sections);
  expect(await readings(workspace, inPrompt, { action: 'Use {{tokn}}.' })).toEqual(inPrompt);
});

test('markdownCases refuses arguments of the wrong kind', () => {
  expect(() => markdownCases(undefined)).toThrow('The folder of markdownCases() must be');
  expect(() => markdownCases('.', ['-e'])).toThrow('The options of markdownCases() must be an object');
  expect(() => markdownCases('.', { args: '-e' })).toThrow('The option args of markdownCases() must be');
  expect(() => markdownCases('.', { values: { a: undefined } })).toThrow('The option values of');
});
