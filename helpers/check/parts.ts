// The checks of skills, commands, sub-agents and MCP servers.
import path from 'node:path';
import type { Plugin } from '../plugin/find.js';
import { filesOf, skillFolders } from '../plugin/parts.js';
import type { Model } from '../model/model.js';
import { skillsLoadedIn } from '../model/tools/skills.js';
import { identify } from '../model/tools/kind.js';
import { SKILL_FILE } from '../plugin/skills.js';
import type { ModelRequest } from '../protocols/conversation.js';
import { contextOf, findSkill, isSameName, skillsIn, subagentIn } from '../providers/offered.js';
import type { Provider } from '../providers/provider.js';
import { asString } from '../text/json.js';
import { escapeRegExp } from '../text/pattern.js';
import { type PartDocument, readDocument } from './document.js';
import { failed, type PartStatus, PASSED, skipped } from './result.js';
import { hasSent, quoteOf, type PromptRun } from './session.js';

export interface Part extends PartDocument {
  name: string;
  /** The name of its file or folder, which some CLIs go by. */
  fileName: string;
  plugin: Plugin;
}

function partAt(file: string, fileName: string, plugin: Plugin): Part {
  const document = readDocument(file);
  return { ...document, name: asString(document.fields['name']) || fileName, fileName, plugin };
}

export function skillsOf(plugin: Plugin): Part[] {
  return skillFolders(plugin).map((folder) =>
    partAt(path.join(folder, SKILL_FILE), path.basename(folder), plugin),
  );
}

const stemOf = (relative: string): string => relative.replace(/(\.agent)?\.\w+$/, '').replace(/[\\/]/g, ':');

export function commandsOf(plugin: Plugin, { plugins }: Provider): Part[] {
  const files = filesOf(plugin, plugin.layout.commands, plugins?.commandFiles ?? /\.md$/, 3);
  const parts = files.map(({ file, relative }) => ({
    ...partAt(file, stemOf(relative), plugin),
    name: stemOf(relative),
  }));
  return parts.filter(({ name }, index) => parts.findIndex((other) => other.name === name) === index);
}

export function subagentsOf(plugin: Plugin): Part[] {
  return filesOf(plugin, plugin.layout.subagents, /(?<!^README)\.md$/).map(({ file, relative }) =>
    partAt(file, stemOf(relative), plugin),
  );
}

/** The name under which the request offers a skill. */
export function offeredName(
  { name, fileName, plugin }: Part,
  request: ModelRequest,
  { tools }: Provider,
): string | undefined {
  const offered = skillsIn(request, tools);
  const names = [name, fileName];
  // Another skill, such as one of the CLI's own, may have the same name.
  const own = offered.find((skill) => names.some((one) => skill.name === `${plugin.name}:${one}`));
  return (own ?? names.map((one) => findSkill(offered, one)).find(Boolean))?.name;
}

const isBroken = ({ fault, isSloppy }: Part): boolean => !!fault && !isSloppy;
const withFault = (what: string, { fault }: Part): string => `${what}${fault ? `, and ${fault}` : ''}.`;

export function checkSkill(skill: Part, run: PromptRun, model: Model, provider: Provider): PartStatus {
  const { fields, sample, fileName, plugin } = skill;
  const [first] = run.requests;
  if (isBroken(skill)) return failed(`${skill.fault}.${quoteOf(run.said, `${fileName}${path.sep}SKILL.md`)}`);
  if (!asString(fields['description']).trim())
    return failed('its front matter has no description, by which a model would choose it.');
  if (String(fields['disable-model-invocation']) === 'true')
    return skipped('it is only for a person to call.');
  const name = first && offeredName(skill, first, provider);
  if (!name) {
    if (fields['paths']) return skipped('it is offered only for certain files.');
    const isForOthers =
      first &&
      plugin.format?.skillsFromCode &&
      !skill.fault &&
      !skillsOf(plugin).some((other) => offeredName(other, first, provider));
    const hint = /^[a-z\d-]+$/.test(skill.name)
      ? ''
      : ' Some CLIs take only a name of small letters, digits and dashes.';
    return isForOthers
      ? skipped(`the plugin's code gives ${provider.name} none of its skills.`)
      : failed(withFault('it is not offered to the model', skill) + hint + quoteOf(run.said, fileName));
  }
  const loaded = run.requests.flatMap((request) => skillsLoadedIn(request, provider.tools));
  if (loaded.some((one) => isSameName(one, name) || isSameName(one, fileName)) && hasSent(run, sample))
    return PASSED;
  const call = model.toolLog
    .all()
    .find(({ kind, values }) => kind === 'skill' && [name, fileName].includes(String(values['name'])));
  const advice = provider.tools?.skillFaults?.find(([pattern]) => call?.result?.match(pattern))?.[1];
  if (advice) return skipped(advice);
  return failed(`it is offered, but its body did not reach the model.${quoteOf(call?.result ?? run.said)}`);
}

export function checkCommand(command: Part, run: PromptRun): PartStatus {
  if (!command.sample)
    return command.fault ? failed(`${command.fault}.`) : skipped('it has no fixed text to look for.');
  if (hasSent(run, command.sample)) return PASSED;
  return failed(withFault('its text did not reach the model', command) + quoteOf(run.said));
}

export function checkSubagent(subagent: Part, { requests: [first], said }: PromptRun): PartStatus {
  const isOffered = first && [subagent.name, subagent.fileName].some((name) => subagentIn(first, name));
  return isOffered
    ? PASSED
    : failed(withFault('it is not offered to the model', subagent) + quoteOf(said, subagent.fileName));
}

/** Whether a request offers a tool of the server, at once or as one that the model can search for. */
export function offersToolOf(server: string, { requests }: PromptRun, { tools }: Provider): boolean {
  const plain = (text: string): string => text.replace(/\W/g, '_');
  const pattern = new RegExp(`(^|_)${escapeRegExp(plain(server))}_`);
  return requests.some((request) =>
    [...request.tools, ...(contextOf(request).match(/(?<=^|^- ")mcp__[\w.-]+(?=$|")/gm) ?? [])]
      .filter((name) => identify({ id: '', name, arguments: '{}' }, tools)[0]?.kind === 'mcp')
      .some((name) => pattern.test(plain(name))),
  );
}
