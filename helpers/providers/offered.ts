// What a request tells the model about skills and sub-agents. CLIs put that in the system text, in a tool's
// description or in a user message.
import type { ModelRequest } from '../protocols/conversation.js';
import { check, is, kind } from '../text/check.js';
import { asObject, stringsIn } from '../text/json.js';
import { escapeRegExp } from '../text/pattern.js';
import { SKILL_ELEMENT } from './context.js';
import type { OfferedSkill, ProviderTools } from './tools.js';

export function contextOf({ system, toolDefinitions, messages }: ModelRequest): string {
  return [
    system,
    ...toolDefinitions.flatMap(({ description, schema }) => [
      description,
      ...stringsIn(schema, 'description'),
    ]),
    ...messages.flatMap(({ role, text }) => (role === 'user' ? text : [])),
  ].join('\n');
}

const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };

const SKILL = kind('{ name }', (value) => typeof asObject(value)['name'] === 'string');

export function skillsIn(request: ModelRequest, tools: ProviderTools | undefined): OfferedSkill[] {
  if (tools?.skills) {
    const skills = tools.skills(request);
    check("What the provider's tools.skills returns", skills, is.listOf(SKILL));
    return skills;
  }
  return [...contextOf(request).matchAll(SKILL_ELEMENT)].map(([entry]) => {
    const field = (tag: string): string | undefined =>
      new RegExp(`<${tag}>([^]*?)</${tag}>`)
        .exec(entry)?.[1]
        ?.trim()
        .replace(/&(\w+);/g, (whole, name: string) => ENTITIES[name] ?? whole);
    return { name: field('name') ?? '', path: field('location') };
  });
}

/** Whether two names are of one skill or sub-agent. Either may have its plugin's name in front. */
export function isSameName(one: string, other: string): boolean {
  return one === other || one.endsWith(`:${other}`) || other.endsWith(`:${one}`);
}

export function findSkill(skills: OfferedSkill[], name: string): OfferedSkill | undefined {
  return (
    skills.find((skill) => skill.name === name) ??
    skills.find((skill) => [skill.name, skill.alias].some((known) => known && isSameName(known, name)))
  );
}

/** The name under which a request lists a sub-agent, in a list, in a tag, or among the values of a parameter. */
export function subagentIn(request: ModelRequest, name: string): string | undefined {
  const values = JSON.stringify(request.toolDefinitions.map(({ schema }) => schema)).match(
    /"enum":\[[^\]]*/g,
  );
  const text = [contextOf(request), ...(values ?? [])].join('\n');
  const entry = new RegExp(
    String.raw`(?:^\s*(?:- )?(?:\*\*)?|<name>|[[,]")((?:[\w.-]+:)?${escapeRegExp(name.replace(/^.*:/, ''))})(?:(?:\*\*)?: |</name>|")`,
    'gm',
  );
  const listed = [...text.matchAll(entry)].map(([, found = '']) => ({ name: found }));
  return findSkill(listed, name)?.name;
}
