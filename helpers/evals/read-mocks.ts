// Reads the MCP stand-ins of `claude plugin eval`: mocks/<server>/<tool>.md.
import fs from 'node:fs';
import path from 'node:path';
import { readData } from '../files/data.js';
import type { Field } from '../files/field.js';
import { FileError } from '../files/file-error.js';
import { isFolder, isWithin, pathFrom, selfAndAncestors } from '../files/paths.js';
import { isRegularFile } from '../files/regular-file.js';
import { anyObject, fields, oneOf, prose } from '../files/schema.js';
import { entriesIn } from '../files/walk.js';
import { v } from '../libraries/lazy.js';
import { distinct, isObject, messageOf } from '../text/json.js';
import type { MockServer, MockTool, Skipped, Suite } from './case.js';
import { caseFolder, isSurelyCase } from './case-folder.js';
import { readMarkdown } from './markdown.js';
import { linkOutOf } from './wording.js';

const [TOOL_LIST, WHOLE_SERVER] = ['_tools.json', '_server.md'];
const BY_A_MODEL = 'a model plays it, which only claude plugin eval can do';

const TYPES = new Map<unknown, (value: unknown) => boolean>([
  ['string', (value) => typeof value === 'string'],
  ['number', (value) => typeof value === 'number'],
  ['boolean', (value) => typeof value === 'boolean'],
  ['array', Array.isArray],
  ['object', isObject],
]);

const literal = () => v.union([v.string(), v.number(), v.boolean()]);
const isLiteral = (value: unknown): value is string | number | boolean => v.is(literal(), value);

/** The name of a type, a `/pattern/`, a value or a list of values. */
function expectationOf(field: Field): Omit<MockTool['expected'][number], 'at'> {
  const isOfType = TYPES.get(field.value);
  const given = field.parse(
    v.union([literal(), v.array(literal())], 'a type, a /pattern/, a value or a list of values'),
  );
  if (isOfType) return { wanted: `of the type ${String(given)}`, accepts: isOfType };
  const [, source, flags] = (typeof given === 'string' && /^\/(.+)\/([is]*)$/s.exec(given)) || [];
  if (source === undefined) {
    const allowed = [given].flat().map(String);
    return {
      wanted: allowed.join(' or '),
      accepts: (value) => isLiteral(value) && allowed.includes(String(value)),
    };
  }
  try {
    const pattern = new RegExp(source, flags);
    return { wanted: `like ${pattern}`, accepts: (value) => isLiteral(value) && pattern.test(String(value)) };
  } catch (error) {
    return field.refuse(`${messageOf(error)}.`);
  }
}

/** A saved answer to `tools/list`. */
function listedIn(file: string) {
  const root = readData(file);
  const tool = fields(
    { name: prose(), description: v.nullish(v.string()), inputSchema: v.nullish(anyObject()) },
    () => false,
  );
  return (root.get('result').isSet ? root.get('result') : root).get('tools').parse(v.array(tool));
}

/** `undefined` for one that a model plays. */
function toolOf(file: string, listed: ReturnType<typeof listedIn>): MockTool | undefined {
  const { field, body } = readMarkdown(file);
  const keys = {
    type: v.nullish(oneOf('fixed', 'agent')),
    expect: v.nullish(anyObject()),
    error: v.nullish(v.boolean()),
  };
  const settings = field.parse(v.nullish(fields({ ...keys, tools: v.unknown(), abort_when: v.unknown() })));
  if (settings?.type === 'agent') return undefined;
  if (path.basename(file) === WHOLE_SERVER)
    field.refuse('it needs "type: agent". Put a fixed answer in TOOL.md.');
  const name = path.basename(file, '.md');
  const { description, inputSchema } = listed.find((one) => one.name === name) ?? {};
  const expect = field.get('expect');
  return {
    ...{ name, file, body, isError: !!settings?.error },
    ...{ description: description ?? undefined, inputSchema: inputSchema ?? undefined },
    expected: expect.keys.map((at) => ({ at, ...expectationOf(expect.get(at)) })),
  };
}

const serverOf = (file: string): string => path.basename(path.dirname(file));

function checkFile(file: string, subject: string): void {
  if (!isWithin(subject, fs.realpathSync(file))) throw new FileError(file, 1, `it is ${linkOutOf(subject)}.`);
  const wrong = [serverOf(file), path.parse(file).name].find((name) => !/^[\w-]+$/.test(name));
  if (wrong)
    throw new FileError(file, 1, `"${wrong}" can name no server and no tool. Use letters, digits, _ and -.`);
}

/** Those of the suite, of each folder down to the case, and of the case. A later file replaces one of its name. */
export function readMocks(
  caseDir: string,
  { folder, subject }: Suite,
): { servers: MockServer[]; skipped: Skipped[]; obstacle?: string } {
  const layers = selfAndAncestors(caseDir)
    .filter((dir) => isWithin(folder, dir))
    .reverse();
  const visibleIn = (dir: string): string[] =>
    entriesIn(dir).filter((entry) => !/^(\.|readme\.md$)/i.test(path.basename(entry)));
  const entries = layers
    .map((dir) => path.join(dir, 'mocks'))
    .filter((dir) => !isSurelyCase(caseFolder(dir)))
    .flatMap(visibleIn);
  const all = entries.filter(isFolder).flatMap(visibleIn).filter(isRegularFile);
  const files = distinct(
    all.filter((file) => file.endsWith('.md') || path.basename(file) === TOOL_LIST),
    (file) => [serverOf(file), path.basename(file)],
  );
  for (const file of files) checkFile(file, subject);

  const played: string[] = [];
  const servers = distinct(files.map(serverOf)).map((name) => {
    const own = files.filter((file) => serverOf(file) === name);
    const listed = own.filter((file) => !file.endsWith('.md')).flatMap(listedIn);
    const read = own
      .filter((file) => file.endsWith('.md'))
      .map((file) => ({ file, tool: toolOf(file, listed) }));
    played.push(...read.flatMap(({ file, tool }) => (tool ? [] : pathFrom(folder, file))));
    return { name, tools: read.flatMap(({ tool }) => tool ?? []) };
  });
  const loose = entries.filter((entry) => entry.endsWith('.md')).map((file) => pathFrom(folder, file));
  return {
    servers,
    skipped: [
      ...played.map((name) => ({ name, reason: BY_A_MODEL })),
      ...loose.map((name) => ({
        name,
        reason: 'a mock lies in the folder of its server, as mocks/SERVER/TOOL.md',
      })),
    ],
    obstacle: played.length > 0 ? `it needs ${played.join(' and ')}: ${BY_A_MODEL}` : undefined,
  };
}
