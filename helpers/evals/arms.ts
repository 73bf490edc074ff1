// Whether the two arms of a case differ. A score says nothing about a plugin that was in neither, or in both.
import path from 'node:path';
import { settingsIn } from '../files/data.js';
import { parseDocument } from '../files/front-matter.js';
import { pathFrom } from '../files/paths.js';
import { textIn } from '../files/text.js';
import { walk } from '../files/walk.js';
import { candidatesOf, manifestOf } from '../plugin/candidates.js';
import { findPlugins, type Plugin } from '../plugin/find.js';
import { pathsOf } from '../plugin/parts.js';
import { SKILL_FILE, type Skill } from '../plugin/skills.js';
import type { ModelRequest } from '../protocols/conversation.js';
import { contextOf, isSameName, skillsIn } from '../providers/offered.js';
import { asString } from '../text/json.js';
import { escapeRegExp, squeeze } from '../text/pattern.js';
import type { EvalPlan } from './plan.js';

/** A shorter text may be there by chance. */
const TELLING = 20;
/** What changes a session, though it is no part that `check` lists. */
const AT_THE_TOP = ['settings.json', 'bin', 'output-styles', 'policies', 'monitors', 'workflows'];

/** A skill or a command. */
interface Prompted {
  names: string[];
  description: string;
  body: string;
}

function promptedIn(file: string, name: string): Prompted {
  const toml = file.endsWith('.toml') && settingsIn(file);
  const { fields, body } = toml
    ? { fields: toml, body: asString(toml['prompt']) }
    : parseDocument(textIn(file));
  const names = [name, asString(fields['name'])].filter(Boolean);
  return { names, description: squeeze(asString(fields['description'])), body: body.trim() };
}

const promptedOf = ({ dir }: Skill): Prompted => promptedIn(path.join(dir, SKILL_FILE), path.basename(dir));

/** A CLI fills in the arguments, files and commands that a line refers to, so only the other lines are looked for. */
function isInvoked({ names, body }: Prompted, prompt: string, context: string): boolean {
  const isNamed = names.some((name) =>
    new RegExp(String.raw`(^|\s)[/$](\S+:)?${escapeRegExp(name)}(?![\w-])`).test(prompt),
  );
  const lines = body.split('\n').filter((line) => line.trim() && !/[$@!{<>&]/.test(line));
  return isNamed && (lines.length === 0 || lines.some((line) => context.includes(squeeze(line))));
}

/** Why a run with the plugin was the same as one without it. */
export function whyUnreached(plan: EvalPlan, requests: ModelRequest[], loaded: string[]): string | undefined {
  const { task, suite, provider, install, standIns } = plan;
  const offered = [
    ...loaded,
    ...requests.flatMap((request) => skillsIn(request, provider.tools).map(({ name }) => name)),
  ];
  const context = squeeze(requests.map(contextOf).join('\n'));
  const hasReached = (part: Prompted): boolean =>
    part.names.some((name) => offered.some((one) => isSameName(name, one))) ||
    (part.description.length >= TELLING && context.includes(part.description.slice(0, 80))) ||
    isInvoked(part, task.prompt, context);
  const hasEffect = (plugin: Plugin): boolean =>
    (!!plugin.format && plugin.dependencies.length + pathsOf(plugin, AT_THE_TOP).length > 0) ||
    !!manifestOf(plugin)?.get('outputStyles', 'monitors', 'workflows', 'settings').isSet ||
    candidatesOf(plugin, provider).some(({ kind, name, file, origin }) =>
      kind === 'skill' || kind === 'command'
        ? hasReached(promptedIn(file, name))
        : // Hooks, servers and code do their work where no request shows it.
          !!plugin.format && origin !== 'stray' && !provider.plugins?.ignores?.[kind],
    );
  if (standIns.some(({ replaces }) => replaces) || suite.skills.map(promptedOf).some(hasReached))
    return undefined;
  if (install.flatMap((dir) => findPlugins(dir, provider).plugins).some(hasEffect)) return undefined;

  const userOnly = suite.skills.find(({ isUserOnly }) => isUserOnly)?.names[0];
  const fix = userOnly
    ? `Only a person may call ${userOnly}, so the prompt must invoke it.`
    : 'Try: npx fleetwright check';
  return `Nothing of ${path.basename(suite.plugin)} reached the model, so the run is the same as one without it. ${fix}`;
}

/** Why the arm without the plugin would have the skill. Call it when `dirs` are filled, and nothing is installed. */
export function whyInBoth({ task, suite }: EvalPlan, root: string, dirs: string[]): string | undefined {
  const files = dirs.flatMap((dir) => walk(dir)).filter((file) => /\.(md|txt)$/i.test(file));
  const texts = [
    { place: 'the prompt', text: squeeze(task.prompt) },
    ...files.map((file) => ({ place: pathFrom(root, file), text: squeeze(textIn(file)) })),
  ];
  const meant = suite.tested ? [suite.tested] : suite.skills;
  const copies = meant.flatMap((skill) => {
    const whole = squeeze(textIn(path.join(skill.dir, SKILL_FILE)));
    const body = squeeze(promptedOf(skill).body);
    const holders = texts.filter(
      ({ text }) => text === whole || (body.length >= 2 * TELLING && text.includes(body)),
    );
    return holders.map(({ place }) => ({ skill, place }));
  });
  // One of a plugin's many skills may be what a case works on, unless it lies where a CLI loads it.
  const hasAll = meant.every((skill) => copies.some((copy) => copy.skill === skill));
  const copy = copies.find(({ place }) => hasAll || /(^|\/)\.[^/]+\/(.+\/)?skills\//.test(place));
  return (
    copy &&
    `The runs without the plugin would have the skill ${copy.skill.names[0]} too, in ${copy.place}. Take it out of what the case gives the agent.`
  );
}
