// Reads a fleetwright.yaml. fleetwright.schema.json describes the same file for editors.
import path from 'node:path';
import { parseYaml } from '../../files/data.js';
import type { Field } from '../../files/field.js';
import { FileError, refuseNewer } from '../../files/file-error.js';
import { pathFrom } from '../../files/paths.js';
import { anyObject, fields, recordOf, type Schema, whole } from '../../files/schema.js';
import { readSource } from '../../files/text.js';
import { entriesIn } from '../../files/walk.js';
import { v } from '../../libraries/lazy.js';
import { providerOf } from '../../providers/registry.js';
import { asNumber, asString, messageOf } from '../../text/json.js';
import { squeeze } from '../../text/pattern.js';
import { type Claim, type Entry, NO_TERMS, type Promised, type PromisedCall, type Terms } from './terms.js';

export const TERMS_FILE = 'fleetwright.yaml';
const VERSION = 1;
const TOOLS = ['shell', 'read', 'write'] as const;
/** These keep a check apart from the machine. */
const OUR_VARIABLES =
  /^(PATH|SHELL|BASH_ENV|ZDOTDIR|(\w+_)?HOME|USERPROFILE|TMPDIR|XDG_\w+|FLEETWRIGHT_\w+)$/;

function shape() {
  const scalar = v.union([v.string(), v.number(), v.boolean()], 'a text');
  const text = v.pipe(
    scalar,
    v.check((given) => /\S/.test(String(given)), 'a text'),
  );
  const list = <Item>(item: Schema<Item>) => v.nullish(v.array(item), []);
  const call = v.pipe(
    v.custom<unknown>((given) => typeof given === 'object', 'a call such as `shell: git status`'),
    fields({ shell: v.optional(text), read: v.optional(text), write: v.optional(text) }),
    v.check((given) => TOOLS.filter((tool) => given[tool] !== undefined).length === 1, 'one call'),
  );
  const result = v.optional(text);
  return fields({
    version: v.optional(whole(1)),
    agents: v.nullish(v.pipe(v.array(text), v.minLength(1, 'a list of one or more agents'))),
    blocks: list(call),
    allows: list(call),
    context: list(text),
    mcp: list(fields({ server: text, tool: text, input: v.nullish(anyObject(), {}), result })),
    commands: v.nullish(recordOf(fields({ args: text }))),
    config: v.nullish(recordOf(scalar)),
    needs: list(text),
    maxAddedTokens: v.nullish(whole(0)),
    ignore: list(fields({ code: text, part: v.optional(text), agent: v.optional(text), reason: text })),
  });
}

const textOf = ({ value }: Field): string => asString(value);
const optional = (field: Field): string | undefined => textOf(field) || undefined;

function agentIn(field: Field): string {
  try {
    providerOf(textOf(field));
  } catch (error) {
    field.refuse(messageOf(error).replace(/, or pass .*/, '.'));
  }
  return textOf(field);
}

function callIn(kind: PromisedCall['kind'], item: Field): PromisedCall {
  const tool = TOOLS.find((one) => item.get(one).isSet) ?? 'shell';
  const given = textOf(item.get(tool)).trim();
  if (tool === 'shell') return { kind, tool, target: given };
  const home = given.startsWith('~/') ? '~/' : '';
  const target = path.posix.normalize(given.slice(home.length).replaceAll('\\', '/'));
  if (path.win32.isAbsolute(target) || /^(\.\.(\/|$)|~)/.test(target))
    item.refuse(
      `${given} is outside the check's own folders, where it would touch a real file. Give a path in the project, or one that starts with ~/.`,
    );
  if (/(^|\/)\.?$|\*/.test(target))
    item.refuse(`${given} is not the path of one file. Give an example of one.`);
  return { kind, tool, target: home + target };
}

function termsIn(file: string, checkedDir: string): Terms {
  const source = readSource(file);
  const typed = parseYaml(file, source);
  refuseNewer(file, `a ${TERMS_FILE}`, asNumber(typed.get('version').value), VERSION);
  if (!typed.isSet) return NO_TERMS;
  const parsed = typed.parse(shape());
  // Here each text is as it was typed: `1.10` is not the number 1.1.
  const spelt = parseYaml(file, source, 'failsafe');
  const at = ({ line }: Field): Entry => ({ file: pathFrom(checkedDir, file), line });
  const promise = (field: Field, claim: Claim, ...words: string[]): Promised => {
    const name = squeeze([claim.kind, ...words].join(' '));
    return { ...at(field), ...claim, id: `promise ${name}`, name };
  };
  const each = <Item>(key: string, read: (item: Field, index: number) => Item): Item[] =>
    spelt.get(key).items().map(read);
  const given = (key: string, value: (field: Field) => Field) =>
    spelt.get(key).keys.map((name) => {
      const field = spelt.get(key).get(name);
      return { ...at(field), name, value: textOf(value(field)) };
    });

  const config = given('config', (field) => field);
  const ours = config.find(({ name }) => OUR_VARIABLES.test(name));
  if (ours)
    throw new FileError(file, ours.line, `the check sets ${ours.name} itself. Take it out of "config".`);
  const most = parsed.maxAddedTokens ?? undefined;
  return {
    agents: parsed.agents ? each('agents', agentIn) : undefined,
    promises: [
      ...(['blocks', 'allows'] as const).flatMap((kind) =>
        each(kind, (item) => {
          const call = callIn(kind, item);
          return promise(item, call, call.tool, call.target);
        }),
      ),
      ...each('context', (item) => promise(item, { kind: 'context', text: textOf(item) }, textOf(item))),
      ...each('mcp', (item, index) => {
        const [server, tool] = [textOf(item.get('server')), textOf(item.get('tool'))];
        const [input = {}, result] = [parsed.mcp[index]?.input, optional(item.get('result'))];
        return promise(item, { kind: 'mcp', server, tool, input, result }, server, tool);
      }),
      ...(most === undefined
        ? []
        : [promise(spelt.get('maxAddedTokens'), { kind: 'maxAddedTokens', most }, String(most))]),
      ...each('needs', (item) => promise(item, { kind: 'needs', program: textOf(item) }, textOf(item))),
    ],
    commands: given('commands', (field) => field.get('args')),
    config,
    ignore: each('ignore', (item) => ({
      ...at(item),
      code: textOf(item.get('code')),
      part: optional(item.get('part')),
      agent: item.get('agent').isSet ? agentIn(item.get('agent')) : undefined,
      reason: textOf(item.get('reason')),
    })),
  };
}

/** Those of the file in `dir`, if it has one. A mistake throws at its line. */
export function readTerms(dir: string, checkedDir = dir): Terms {
  const files = entriesIn(dir).filter((file) => /^\.?fleetwright\.ya?ml$/i.test(path.basename(file)));
  const misnamed = files.find((file) => path.basename(file) !== TERMS_FILE);
  if (misnamed) throw new FileError(misnamed, 1, `only a file named ${TERMS_FILE} is read. Rename it.`);
  return files[0] ? termsIn(files[0], checkedDir) : NO_TERMS;
}
