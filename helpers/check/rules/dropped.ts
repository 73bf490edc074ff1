// A candidate that the CLI has neither listed nor used.
import { about, type Finding, type Rule } from '../finding.js';
import type { Observation, SeenPart } from '../observation.js';
import { hasRun, isTaken, quote, theHook, triesOf } from './evidence.js';
import { excuse } from './excuse.js';
import { faultyFile } from './file-faults.js';

const NOUNS: Record<string, string> = {
  subagent: 'sub-agent',
  mcp: 'MCP server',
  lsp: 'language server',
  context: 'context file',
};

export const nounOf = ({ kind }: SeenPart): string => NOUNS[kind] ?? kind;

/** The CLI has said that it does not take it, or was made for other CLIs and takes what it can. */
export function dropping(
  seen: Observation,
  part: SeenPart,
  who: string,
  more: Partial<Finding> = {},
): Finding[] {
  const message = `${who} is left out by the CLI${part.fault ? `, and ${part.fault}` : ''}.`;
  if (!seen.plugin.isBorrowed || part.kind === 'skill') return [about(part, 'part-dropped', message, more)];
  const fix = "Give the plugin a manifest of this CLI's own, or tell its users that the part is not for it.";
  return [about(part, 'part-left-out', message, { fix }), about(part, 'not-for-this-cli', message)];
}

function judge(seen: Observation, part: SeenPart): Finding[] {
  const { kind, origin } = part;
  const who = part.hook ? theHook(part) : `The ${nounOf(part)} ${part.name}`;
  const others = seen.parts.filter((one) => one.kind === kind && one !== part);
  const hasNone = !others.some((one) => isTaken(seen, one) || one.origin !== 'stray');
  const ignored = seen.ignores[kind];
  if (origin === 'stray') {
    const isLoose = kind === 'skill' && !part.file?.endsWith('SKILL.md');
    if (ignored || !(hasNone || isLoose)) return [];
    const fix = isLoose
      ? 'A skill is a folder with a file named SKILL.md.'
      : `The CLI goes by ${seen.plugin.file}. Name the part there, or put it in its usual place at the top of the plugin.`;
    return [about(part, 'part-left-out', `${who} lies where the CLI does not look.`, { fix })];
  }
  if (kind === 'hook') return [];
  const missing = kind === 'context' && faultyFile(part, 'The manifest');
  if (missing) return [{ ...missing, file: seen.plugin.file }];
  if (ignored) return [about(part, 'not-for-this-cli', `${ignored}.`)];
  if (kind === 'lsp' && seen.plugin.isBorrowed)
    return [about(part, 'not-for-this-cli', 'The CLI does not list language servers.')];
  // Where only the plugin's code can tell the CLI of skills, they may all be meant for other CLIs.
  const isByCode =
    seen.plugin.file?.endsWith('package.json') &&
    origin === 'usual' &&
    seen.parts.some((one) => one.kind === 'code');
  if (isByCode && !part.fault && !others.some((one) => isTaken(seen, one) && one.origin !== 'listed'))
    return [
      about(part, 'not-for-this-cli', `The plugin's code gives the CLI no ${nounOf(part)} from this folder.`),
    ];
  if (part.isForPeople && triesOf(seen, part).length === 0)
    return [
      about(part, 'not-checked', `${who} is not offered to the model, and has no fixed text to look for.`),
    ];
  if (kind === 'command' && triesOf(seen, part).length === 0 && !part.fault)
    return [about(part, 'not-checked', `${who} was not given, or has no fixed text to look for.`)];
  const excused = kind === 'mcp' && excuse(seen, part, who, '');
  if (excused) return [excused];
  const hint =
    kind === 'skill' && !/^[a-z\d-]+$/.test(part.name)
      ? 'Some CLIs take only a name of small letters, digits and dashes.'
      : undefined;
  const fix =
    hint ??
    (kind === 'skill' || kind === 'subagent'
      ? 'Its front matter must be YAML, with a name and a description.'
      : undefined);
  return dropping(seen, part, who, {
    fix,
    cliSaid:
      kind === 'command'
        ? quote(
            triesOf(seen, part)
              .at(-1)
              ?.said.match(/.*\b(error|fail|not found|unknown).*/gi)
              ?.join('\n') ?? '',
          )
        : undefined,
  });
}

export const dropped: Rule = (seen) =>
  hasRun(seen) ? seen.parts.filter((part) => !isTaken(seen, part)).flatMap((part) => judge(seen, part)) : [];
