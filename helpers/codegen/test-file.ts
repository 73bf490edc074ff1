// Puts the parts of a recording together as a spec file.
import os from 'node:os';
import path from 'node:path';
import type { Provider } from '../providers/provider.js';
import type { Scenario } from '../scenario/scenario.js';
import { call, Code, Printer } from './printer.js';

interface TestParts {
  title: string;
  provider: string | Provider | undefined;
  /** From the spec file to the folder in which it was recorded. */
  toRoot: string;
  rules: string[];
  launch: Code;
  steps: Code[];
  checks: Code[];
}

/** A printer that knows the paths of this scenario and of this machine. */
export function printerFor(
  { workspace, model, timeline }: Scenario,
  tempDir: string,
  rootDir: string,
): Printer {
  const places = {
    [os.homedir()]: 'os.homedir()',
    [rootDir]: 'root',
    [process.execPath]: 'process.execPath',
    [tempDir]: 'workspace.artifactsDir',
    [model.url]: 'model.url',
    [path.basename(workspace.root)]: 'path.basename(workspace.root)',
    [workspace.root]: 'workspace.root',
    [workspace.homeDir]: 'workspace.homeDir',
    [workspace.projectDir]: 'workspace.projectDir',
  };
  return new Printer(places, timeline.secrets);
}

/** A provider of the config cannot be named in `test.use`, and has a project of its own. */
function onlyOn(provider: string | Provider, printer: Printer): string {
  if (typeof provider === 'string') return `test.use(${printer.flat({ provider })})`;
  const [name, reason] = [provider.name, `it was recorded on ${provider.name}`].map((text) =>
    printer.flat(text),
  );
  return `test.skip(({ provider }) => typeof provider !== 'object' || provider.name !== ${name}, ${reason})`;
}

export function testFile(parts: TestParts, printer: Printer): string {
  const { title, provider, toRoot, rules, launch, steps, checks } = parts;
  const print = (code: Code): string => printer.print(code, '  ');
  const paragraphs = [rules, [launch, ...steps].map(print), checks.map(print)];
  if (printer.uses('root'))
    paragraphs.unshift([print(call('const root = path.resolve', new Code('test.info().file'), toRoot))]);
  const body = paragraphs
    .filter((statements) => statements.length > 0)
    .map((statements) => statements.map((statement) => `  ${statement};\n`).join(''));

  const used = (...names: string[]): string[] => names.filter((name) => printer.uses(name));
  const imports = [
    ...used('os', 'path').map((name) => `import ${name} from 'node:${name}';`),
    `import { ${[...used('expect'), 'test', ...used('tool')].join(', ')} } from 'fleetwright';`,
  ];
  // Its checks hold for the script's own words, so a live model would fail them.
  const tag = rules.length > 0 ? "{ tag: '@scripted' }, " : '';
  const fixtures = used('agent', 'cli', 'model', 'workspace').join(', ');
  return [
    `${imports.join('\n')}\n`,
    ...(provider ? [`${onlyOn(provider, printer)};\n`] : []),
    `test(${printer.flat(title)}, ${tag}async ({ ${fixtures} }) => {\n${body.join('\n')}});\n`,
  ].join('\n');
}
