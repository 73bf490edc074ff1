// A recording on disk.
import path from 'node:path';
import fs from 'fs-extra';
import jsonc, { type ParseError } from 'jsonc-parser';
import { parseExact } from '../../text/exact-json.js';
import { asObject, asObjects, isObject, parseJson } from '../../text/json.js';
import { findDamage } from './schema.js';
import { type Recording, VERSION } from './format.js';
import { layOut } from './layout.js';
import { restoreRepeats, setRepeatsAside } from './repeats.js';

const FORMAT = 'fleetwright-recording';

/** Written beside its place and then renamed, so that the file is whole or not there. */
export function writeRecording(
  file: string,
  { version, choice, installed, conversations, routes }: Recording,
): void {
  const repeated = setRepeatsAside(conversations);
  const draft = `${file}.${process.pid}.tmp`;
  fs.outputFileSync(
    draft,
    `${layOut({ format: FORMAT, version, choice, installed, conversations, routes, repeated })}\n`,
  );
  fs.renameSync(draft, file);
}

/** Throws, with the cause, when the file is missing or is no recording that this version can play. */
export function readRecording(file: string): Recording {
  const name = path.relative(process.cwd(), file);
  if (!fs.existsSync(file)) throw new Error(`There is no recording at ${name}.`);
  const text = fs.readFileSync(file, 'utf8').replace(/^\uFEFF/, '');
  const damaged = (offset: number, cause: string): Error => {
    const lines = text.slice(0, offset).split('\n');
    const position = `${lines.length}:${(lines.at(-1)?.length ?? 0) + 1}`;
    return new Error(`${name}:${position} is damaged, or is not a recording: ${cause}.`);
  };

  const plain = parseJson(text);
  if (plain === undefined) {
    const errors: ParseError[] = [];
    jsonc.parseTree(text, errors, { disallowComments: true });
    throw damaged(errors[0]?.offset ?? 0, 'it is not valid JSON here');
  }
  const { format, version } = asObject(plain);
  if (format !== FORMAT) throw damaged(0, `"format" must be "${FORMAT}"`);
  if (typeof version === 'number' && version > VERSION) {
    throw new Error(
      `${name} is a recording of version ${version}, and this fleetwright reads up to ${VERSION}. Upgrade it.`,
    );
  }

  const { choice, installed, conversations, routes, repeated } = asObject(
    version === VERSION ? parseExact(text) : plain,
  );
  const damage = findDamage({ choice, installed, conversations, routes }, (wire) =>
    restoreRepeats(wire, asObject(repeated)),
  );
  if (damage) {
    const tree = jsonc.parseTree(text);
    // What is missing has no place of its own, and is shown at what should hold it.
    const nodes = damage.at.map(
      (_, end) => tree && jsonc.findNodeAtLocation(tree, damage.at.slice(0, end + 1)),
    );
    throw damaged(nodes.findLast(isObject)?.offset ?? 0, `${damage.at.join('.')} ${damage.cause}`);
  }
  const known = version === VERSION ? { version, choice, installed: asObjects(installed) } : { version: 1 };
  return { ...known, conversations, routes } as Recording;
}
