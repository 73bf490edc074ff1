import path from 'node:path';
import { expect } from 'fleetwright';
import { builtPackage, test } from '../support/inline-project.js';
import { read } from './manual.js';

/** The first column of a section of a help text, such as `-o, --output <file>`. */
function termsIn(help, section) {
  const [, body = ''] = new RegExp(`^${section}:\\n((?: .*\\n)+)`, 'm').exec(help) ?? [];
  return [...body.matchAll(/^ {2}(\S.*?)(?: {2}|$)/gm)].map(([, term]) => term);
}

/** What each item of a command's list starts with. An argument is written with brackets there, and with none in the help. */
function documented() {
  const sections = read('docs/commands.md').split(/^## /m).slice(1);
  return Object.fromEntries(
    sections.map((text) => [
      /^`(\w+)`/.exec(text)[1],
      [...text.matchAll(/^- `(.*?)`/gm)].map(([, term]) => term.replace(/^[[<](\w+).*/, '$1')),
    ]),
  );
}

test('the reference has the commands, arguments and options of --help, and no others', async ({
  workspace,
}) => {
  const main = path.join(await builtPackage(), 'helpers/bin/main.js');
  const helpOf = async (...args) => (await workspace.run(main, [...args, '--help'])).stdout;
  const commands = termsIn(await helpOf(), 'Commands').map((term) => term.split(' ')[0]);

  const real = {};
  for (const command of commands.filter((name) => name !== 'help')) {
    const help = await helpOf(command);
    real[command] = [...termsIn(help, 'Arguments'), ...termsIn(help, 'Options')].filter(
      (term) => term !== '-h, --help',
    );
  }

  expect(real.check).toContain('--agents <a,b>');
  expect(documented()).toEqual(real);
});
