// A recording on disk.
import path from 'node:path';
import type { ParseError } from 'jsonc-parser';
import { nearestOffset } from '../../files/data.js';
import { type Mismatch, parseWith } from '../../files/schema.js';
import { readText } from '../../files/text.js';
import { fs, jsonc } from '../../libraries/lazy.js';
import { withDigits } from '../../text/exact-json.js';
import { asObject, type JsonObject, parseJson } from '../../text/json.js';
import { refuseNewer } from '../../files/file-error.js';
import { recordingSchema, wireProblem } from './schema.js';
import { answerIn, type Recording, VERSION } from './format.js';
import { layOut } from './layout.js';
import { setRepeatsAside } from './repeats.js';

const FORMAT = 'fleetwright-recording';

/** Written beside its place and then renamed, so that the file is whole or not there. */
export function writeRecording(
  file: string,
  { version, choice, installed, conversations, routes, take }: Recording,
): void {
  const repeated = setRepeatsAside(conversations);
  const draft = `${file}.${process.pid}.tmp`;
  fs.outputFileSync(
    draft,
    `${layOut({ format: FORMAT, version, take, choice, installed, conversations, routes, repeated })}\n`,
  );
  fs.renameSync(draft, file);
}

/** Throws, with the cause, when the file is missing or is no recording that this version can play. */
export function readRecording(file: string): Recording {
  const name = path.relative(process.cwd(), file);
  if (!fs.existsSync(file)) throw new Error(`There is no recording at ${name}.`);
  const text = readText(file);
  const damaged = (offset: number, cause: string): Error => {
    const lines = text.slice(0, offset).split('\n');
    const position = `${lines.length}:${(lines.at(-1)?.length ?? 0) + 1}`;
    return new Error(
      `${name}:${position} is damaged, or is not a recording: ${cause.replace(/[^?]$/, '$&.')}`,
    );
  };

  const plain = parseJson(text);
  if (plain === undefined) {
    const errors: ParseError[] = [];
    jsonc.parseTree(text, errors, { disallowComments: true });
    throw damaged(errors[0]?.offset ?? 0, 'it is not valid JSON here');
  }
  const { format, version } = asObject(plain);
  if (format !== FORMAT) throw damaged(0, `"format" must be "${FORMAT}"`);
  if (typeof version === 'number') refuseNewer(name, 'a recording', version, VERSION);

  const refuse = ({ at, problem }: Pick<Mismatch, 'at' | 'problem'>): never => {
    const tree = jsonc.parseTree(text);
    const offset = nearestOffset(at, (start) => tree && jsonc.findNodeAtLocation(tree, start)?.offset);
    throw damaged(offset, `${at.join('.')} ${problem}`);
  };
  const stored = version === VERSION ? withDigits(plain, text) : plain;
  parseWith(recordingSchema(), stored, refuse);
  const { choice, installed = [], conversations, routes, repeated, take } = stored as Recording & JsonObject;
  for (const [index, steps] of conversations.entries()) {
    for (const [step, answer = {}] of steps.map(answerIn).entries()) {
      const problem = wireProblem(answer, asObject(repeated));
      if (problem) refuse({ at: ['conversations', index, step, 'model', 'wire'], problem });
    }
  }
  const known = version === VERSION ? { version, choice, installed } : { version: 1 };
  return { ...known, conversations, routes, take };
}
