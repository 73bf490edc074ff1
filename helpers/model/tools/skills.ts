// A skill is loaded when its body has reached the model: through the CLI's own tool, a command, or a read of its file.
import path from 'node:path';
import { parseDocument } from '../../files/front-matter.js';
import type { ModelRequest } from '../../protocols/conversation.js';
import { isSameName, skillsIn } from '../../providers/offered.js';
import type { OfferedSkill, ProviderTools } from '../../providers/tools.js';
import { asString } from '../../text/json.js';
import { identify } from './kind.js';

/** A SKILL.md with something after its front matter. A tool may have put a number before each line. */
function namesInFile(text: string): string[] {
  const plain = text.replace(/^\s*\d+(?:[\t→]|[.:] ?)/gm, '').replaceAll('\r', '');
  const { fields, body } = parseDocument(plain.slice(/(?<=^\W?)---$/m.exec(plain)?.index));
  const name = asString(fields['name']);
  const hasBody = body.replace(/^(<\/?\w.*>|[[(].*(lines|offset).*[\])]|Process Group.*)$/gm, '').trim();
  return name && hasBody ? [name] : [];
}

/** A skill's body, known by its name or its folder. `hints` are names and paths that may tell its plugin. */
interface Loaded {
  name: string;
  hints: string[];
}

/** With its plugin's name in front, where the request lists it so. Two plugins may each have a skill of one name. */
function fullName({ name, hints }: Loaded, offered: OfferedSkill[]): string {
  const namesakes = offered.filter((skill) => isSameName(skill.name, name));
  const folders = hints.flatMap((hint) => hint.split(/[\\/]/).slice(0, -1));
  const meant =
    namesakes.find((skill) => hints.includes(skill.name) || (skill.path && hints.includes(skill.path))) ??
    namesakes.find((skill) => skill.name.includes(':') && folders.includes(skill.name.split(':')[0] ?? '')) ??
    (namesakes.length === 1 ? namesakes[0] : undefined);
  return meant?.name.includes(':') ? meant.name : name;
}

/** The skills whose bodies are new in this request. */
export function skillsLoadedIn(request: ModelRequest, tools: ProviderTools | undefined): string[] {
  const { messages } = request;
  const at = messages.findLastIndex(({ role }) => role === 'assistant');
  const calls = messages[at]?.toolCalls ?? [];
  const marked = (text: string): Loaded[] => {
    const marker = tools?.skillBody && new RegExp(tools.skillBody.source, 'gm');
    return [...((marker && text.matchAll(marker)) ?? [])].map(([, found = '']) => ({
      name: path.basename(found.trim()),
      hints: /[\\/]/.test(found) ? [found.trim()] : [],
    }));
  };
  const loaded = messages.slice(at + 1).flatMap(({ text, toolResults }) => [
    ...marked(text),
    ...toolResults.flatMap((result): Loaded[] => {
      const call = calls.find(({ id }) => id === result.callId);
      const asked = call && identify(call, tools).find(({ kind }) => kind === 'skill');
      const found = [
        ...(asked ? marked(result.text).map(({ name }) => name) : []),
        ...(call?.arguments.includes('SKILL.md') ? namesInFile(result.text) : []),
      ];
      // A skill's folder may have another name than the skill.
      const names = found.length > 0 && asked ? [...found, String(asked.values['name'])] : found;
      const hints = [asString(asked?.values['path'] ?? asked?.values['name'])];
      return names.map((name) => ({ name, hints }));
    }),
  ]);
  const offered = loaded.length > 0 ? skillsIn(request, tools) : [];
  return loaded.map((one) => fullName(one, offered));
}
