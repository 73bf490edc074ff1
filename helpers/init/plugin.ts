// What `init` makes of a plugin: the agents that take it, and a first fleetwright.yaml.
import fs from 'node:fs';
import path from 'node:path';
import { isWellKnown } from '../check/absent.js';
import type { SeenPart } from '../check/observation.js';
import { Roster } from '../check/roster.js';
import { yaml } from '../libraries/lazy.js';
import { claims, findPlugins, hasManifest, majorsFor, ownFormatOf, type Plugin } from '../plugin/find.js';
import { MARKETPLACES } from '../plugin/marketplace.js';
import { wordsOf } from '../plugin/named-files.js';
import { optionsOf } from '../plugin/options.js';
import { codeFiles, skillFolders } from '../plugin/parts.js';
import { readSkill } from '../plugin/skills.js';
import type { Provider } from '../providers/provider.js';
import { atItsMajor, BUILT_IN_PROVIDERS } from '../providers/registry.js';
import type { JsonObject } from '../text/json.js';

/** An agent that can install something from the folder. */
export interface Taker {
  provider: Provider;
  plugins: Plugin[];
}

/** Every runner and every machine that runs the check has these. */
const AT_HAND = ['node', 'npm', 'npx'];

/** There are none where the folder is no plugin, no skill and no marketplace. */
export function takersOf(rootDir: string): Taker[] {
  const later = BUILT_IN_PROVIDERS.flatMap((provider) =>
    majorsFor(rootDir, provider).filter((one) => one !== provider),
  );
  const takers = [...BUILT_IN_PROVIDERS, ...later.map(atItsMajor)].flatMap((provider): Taker | [] => {
    try {
      const { plugins } = findPlugins(rootDir, provider);
      return plugins.length > 0 ? { provider, plugins } : [];
    } catch (error) {
      // A broken manifest must not pass for a folder that is no plugin.
      if (hasManifest(rootDir) || MARKETPLACES.some((file) => fs.existsSync(path.join(rootDir, file))))
        throw error;
      return [];
    }
  });
  // Any project may have a folder named commands or extensions.
  const isSure = ({ dir, format }: Plugin): boolean => !format || dir !== rootDir || claims(format, dir);
  return takers.some(({ plugins }) => plugins.some(isSure)) ? takers : [];
}

/** It has the agent's own manifest, and not one that the agent takes over from another. */
export const isMadeFor = ({ provider, plugins }: Taker): boolean =>
  plugins.some(({ format }) => format && format === ownFormatOf(provider));

/** A skill that the model may load. */
export const skillIn = (takers: Taker[]): string | undefined =>
  takers
    .flatMap(({ plugins }) => plugins.flatMap(skillFolders))
    .map(readSkill)
    .find(({ isUserOnly }) => !isUserOnly)?.names[0];

/** It is an npm package whose modules are not in git. */
export const needsBuild = (takers: Taker[]): boolean =>
  takers.some(({ plugins }) =>
    plugins.some(
      (plugin) => plugin.isPackage && codeFiles(plugin).some((file) => !plugin.repository.has(file)),
    ),
  );

const print = (value: JsonObject): string => yaml.stringify(value, { lineWidth: 0 });

/** Only the author knows what is promised, so each promise is an example to fill in. */
const example = (advice: string, value: JsonObject): string =>
  `# ${advice}\n${print(value).replace(/^(?=.)/gm, '# ')}`;

/** `schema` is the path of the JSON Schema from the file. */
export function termsFile(takers: Taker[], agents: string[], schema: string): string {
  const parts = takers
    .flatMap(({ provider, plugins }) => plugins.flatMap((plugin) => new Roster(plugin, provider).parts))
    .filter(({ origin }) => origin !== 'stray');
  const namesOf = (fits: (part: SeenPart) => unknown): string[] => [
    ...new Set(parts.filter(fits).map(({ name }) => name)),
  ];
  const programs = parts.flatMap(
    ({ kind, start, hook }) => (kind === 'mcp' ? start : wordsOf(hook?.command ?? ''))?.[0] ?? [],
  );
  const needs = [...new Set(programs)].filter((name) => isWellKnown(name) && !AT_HAND.includes(name));
  const options = [
    ...takers
      .flatMap(({ plugins }) => plugins.flatMap(optionsOf))
      .flatMap(({ key, hasDefault }) => (hasDefault ? [] : key)),
    ...parts.flatMap(({ settings = [] }) => settings),
  ];
  const isGuard = parts.some(({ hook, watchesCalls }) => watchesCalls ?? hook?.event === 'beforeTool');
  const givesContext = parts.some(
    ({ kind, hook }) => kind === 'context' || /^(sessionStart|prompt)$/.test(hook?.event ?? ''),
  );
  const servers = namesOf(({ kind }) => kind === 'mcp');
  const commands = namesOf(({ kind, needsArgument }) => kind === 'command' && needsArgument);

  const promises = [
    isGuard &&
      example('What the plugin must stop, and what it must let by. No such command is ever run.', {
        blocks: [{ shell: 'git push --force' }, { read: '.env' }],
        allows: [{ shell: 'git status' }],
      }),
    givesContext &&
      example('Words that the model must get at the start of a session.', {
        context: ['Write the test first'],
      }),
    servers.length > 0 &&
      example('A call of a tool, and words that its result must have.', {
        mcp: servers.map((server) => ({ server, tool: 'NAME', input: {}, result: 'WORDS' })),
      }),
    commands.length > 0 &&
      example('The arguments to try a command with.', {
        commands: Object.fromEntries(commands.map((name) => [name, { args: 'WORDS' }])),
      }),
    options.length > 0 &&
      example('What the plugin asks its user for. Give no real key.', {
        config: Object.fromEntries(options.map((key) => [key, 'VALUE'])),
      }),
  ];
  const isOfSeveral = takers.some(({ plugins }) => plugins.length > 1);
  return [
    `# yaml-language-server: $schema=${schema}\n# What \`fleetwright check\` holds this folder to.\n` +
      print({ version: 1, agents, ...(needs.length > 0 && !isOfSeveral && { needs }) }),
    ...(isOfSeveral ? ["# Each plugin's promises go in a fleetwright.yaml in its own folder.\n"] : promises),
    example('The most that a plugin may add to each request.', { maxAddedTokens: 500 }),
  ]
    .filter(Boolean)
    .join('\n');
}
