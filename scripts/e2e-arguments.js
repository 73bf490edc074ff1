import fs from 'node:fs';

/** Playwright's flags that take the next word as their value. */
const TAKES_VALUE = new Set([
  ...['-c', '-g', '-G', '-j', '--browser', '--config', '--global-timeout', '--grep', '--grep-invert'],
  ...['--max-failures', '--output', '--project', '--repeat-each', '--reporter', '--retries', '--shard'],
  ...['--test-list', '--test-list-invert', '--timeout', '--trace', '--tsconfig', '--ui-host', '--ui-port'],
  ...['--update-source-method', '--workers'],
]);

/** Flags whose value may be left out, with what a value looks like. */
const MAY_TAKE_VALUE = new Map([
  ['-u', /^(all|changed|missing|none)$/],
  ['--update-snapshots', /^(all|changed|missing|none)$/],
  ['--debug', /^(inspector|cli)$/],
  ['--only-changed', /^[^-]/],
]);

const FILE_ENDING = /(\.e2e)?(\.test|\.spec)?(\.[jt]s)?$/;

/** Turns bare words into one `--grep`, any of which may match. Flags and existing paths pass through. */
export function playwrightArguments(given) {
  const rest = [...given];
  const [paths, flags, words, patterns] = [[], [], [], []];
  while (rest.length > 0) {
    const word = rest.shift();
    const hasValue = rest.length > 0 && (TAKES_VALUE.has(word) || MAY_TAKE_VALUE.get(word)?.test(rest[0]));
    if (word.startsWith('--grep=')) patterns.push(word.slice('--grep='.length));
    else if (hasValue && (word === '--grep' || word === '-g')) patterns.push(rest.shift());
    else if (hasValue) flags.push(word, rest.shift());
    else if (word.startsWith('-')) flags.push(word);
    else if (fs.existsSync(word.replace(/(:\d+){1,2}$/, ''))) paths.push(word.replaceAll('\\', '/'));
    else words.push(word.replace(FILE_ENDING, '').replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&'));
  }
  if (words.length > 0) patterns.push(words.join('|'));

  // Playwright keeps only the last --grep, so several become one that needs them all.
  const grep = patterns.length > 1 ? patterns.map((pattern) => `(?=.*(?:${pattern}))`).join('') : patterns[0];
  // Paths go first, or --project would take them for more projects.
  return [...paths, ...flags, ...(grep ? [`--grep=${grep}`] : [])];
}
