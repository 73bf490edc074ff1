// Joins what the CLI lists with what the files suggest. A part is known by its file, or else by its exact name.
import path from 'node:path';
import { hooksBehind, isCommandHook } from '../agent/hooks/declared.js';
import { isWithin } from '../files/paths.js';
import { isRegularFile } from '../files/regular-file.js';
import { type Candidate, candidatesOf, hooksInFrontMatter, manifestOf } from '../plugin/candidates.js';
import type { Placement } from '../plugin/copy.js';
import { readDocument, sampleOf } from '../plugin/document.js';
import type { Plugin } from '../plugin/find.js';
import { filesOf } from '../plugin/parts.js';
import { SKILL_FILE } from '../plugin/skills.js';
import { type DeclaredHook, portableEvent } from '../providers/hooks.js';
import type { Part, PartKind } from '../providers/plugins.js';
import type { Provider } from '../providers/provider.js';
import { asString, type JsonObject } from '../text/json.js';
import { shorten } from '../text/pattern.js';
import { describe, type Described, hookName } from './describe.js';
import type { SeenPart } from './observation.js';

/** CLIs offer commands as skills, and skills as commands. */
const familyOf = (kind: PartKind): PartKind => (kind === 'command' ? 'skill' : kind);

/** How a part that the CLI has with no plugin is noted. */
export const keyOf = ({ kind, name }: Pick<Part, 'kind' | 'name'>): string => `${familyOf(kind)} ${name}`;

const spelt = (name: string): string => name.normalize().replace(/[:/]/g, '-');

export const isSameEvent = (one: string, other: string): boolean =>
  one.charAt(0).toLowerCase() + one.slice(1) === other.charAt(0).toLowerCase() + other.slice(1);

/** The hooks that a command, which may have its variables filled in, is most like. */
export function hooksRunning(command: string, parts: SeenPart[]): SeenPart[] {
  const whole = ({ hook }: SeenPart): string => [hook?.command, ...(hook?.args ?? [])].join(' ');
  const spellings = parts.flatMap((part) =>
    part.hook && isCommandHook(part.hook) ? [{ ...part.hook, command: whole(part) }, part.hook] : [],
  );
  const [best] = hooksBehind(command, spellings);
  return parts.filter((part) => best && [whole(part), part.hook?.command].includes(best.command));
}

/** The parts of one plugin. Its paths are absolute, and lie in the author's folder. */
export class Roster {
  readonly parts: SeenPart[] = [];
  /** The entries of its servers. */
  readonly settings = new Map<SeenPart, JsonObject>();
  /** Where the plugin's files are now. */
  places: Placement[] = [];
  /** What the CLI has with no plugin. */
  builtIn = new Set<string>();

  readonly #byName = new Map<string, SeenPart[]>();
  readonly #byFile = new Map<string, SeenPart>();
  readonly #byId = new Map<string, SeenPart>();
  /** The plugin's names, which a CLI may put before those of its parts. */
  readonly #prefixes: string[];
  #documents: string[] | undefined;

  constructor(
    private readonly plugin: Plugin,
    private readonly provider: Provider,
  ) {
    this.#prefixes = [plugin.name, asString(manifestOf(plugin)?.get('name').value) || plugin.name];
    for (const candidate of candidatesOf(plugin, provider)) {
      const { kind, name, file, origin } = candidate;
      // A command or a server may be given twice, and the CLI takes either.
      const twin =
        ['command', 'mcp'].includes(kind) && origin !== 'stray' && this.#byId.get(`${kind} ${name}`);
      if (!twin) this.#add(candidate, origin);
      else if (kind === 'command') twin.otherSample = readDocument(file).sample;
    }
  }

  /** Notes where the plugin's files are now. No CLI says that a module is not among them. */
  settleIn(places: Placement[]): void {
    this.places = places;
    const [place] = places;
    for (const part of this.parts) {
      const { kind, file, files } = part;
      if (kind !== 'code' || !file || files || !place) continue;
      if (!isRegularFile(path.join(place.to, path.relative(place.from, file))))
        part.files = [{ file, fault: 'unpacked', isStarted: true }];
    }
  }

  /** The author's own file, for one in the home. */
  sourceOf(file: string): string | undefined {
    const place = this.places.find(({ to }) => isWithin(to, file));
    return place && path.join(place.from, path.relative(place.to, file));
  }

  /** A part that is known already, by the CLI's name for it. */
  named(kind: PartKind, ...names: string[]): SeenPart | undefined {
    // A command may lie in a folder that is named like its plugin.
    const spellings = [...names.map((name) => this.#bare(name)), ...names];
    const all = spellings.flatMap((name) => this.#byName.get(keyOf({ kind, name: spelt(name) })) ?? []);
    const own = all.filter(({ origin }) => origin !== 'stray');
    return [own, all].map((some) => some.find((one) => one.kind === kind) ?? some[0]).find(Boolean);
  }

  /** Notes a part that the CLI lists. It gives nothing for one that is not this plugin's. */
  take(listed: Part): SeenPart | undefined {
    const { kind, name, aliases = [] } = listed;
    const source = listed.file && this.sourceOf(listed.file);
    const isOthers = (other: string): boolean => listed.plugin === other || name.startsWith(`${other}:`);
    if (this.plugin.dependencies.some((other) => isOthers(other.name))) return undefined;
    if (kind === 'hook') return this.#takeHook(listed, source);
    const isBuiltIn = !source && this.builtIn.has(keyOf(listed));
    if (isBuiltIn && kind !== 'subagent') return undefined;

    const file = source && isRegularFile(source) ? source : undefined;
    const inFile = file ? this.#byFile.get(file) : undefined;
    const isDocument = !!file && /\.(md|toml)$/.test(file);
    const namesake = isDocument ? undefined : this.named(kind, name, ...aliases);
    // A command that code registers may be named like a skill.
    const isOfCode = kind === 'command' && (!!file || listed.text !== undefined);
    const known = [inFile, namesake].find(
      (one) =>
        one && (isOfCode && one === namesake ? one.kind === kind : familyOf(one.kind) === familyOf(kind)),
    );
    if (!known && (isBuiltIn || (listed.file && !source))) return undefined;
    const bare = this.#bare(name);
    const part = known ?? this.#addListed(kind, bare, file ?? this.#documentOf(kind, [name, ...aliases]));
    for (const one of [name, ...aliases]) this.#note(part, this.#bare(one));
    part.isListed = true;
    part.call ??= listed.call;
    part.isUp = listed.isUp ?? part.isUp;
    if (listed.start && !part.start)
      Object.assign(part, describe(this.plugin, { kind, name: bare, settings: { command: listed.start } }), {
        name: part.name,
        origin: 'listed',
      });
    if (listed.text) part.sample ||= sampleOf(listed.text);
    return part;
  }

  #takeHook({ name: ownEvent, hook: listed }: Part, source: string | undefined): SeenPart | undefined {
    if (!listed) return undefined;
    const alike = this.parts.filter(
      ({ hook, owner }) =>
        hook &&
        !owner &&
        isSameEvent(hook.ownEvent, ownEvent) &&
        hook.type === listed.type &&
        // A CLI may leave out a matcher where its event has none.
        [hook.matcher, undefined].includes(listed.matcher) &&
        [hook.condition, undefined].includes(listed.condition),
    );
    const same = listed.type === 'command' ? hooksRunning(listed.command ?? '', alike) : alike;
    const rank = (part: SeenPart): number => Number(part.isListed) * 2 + Number(part.origin === 'stray');
    const event = portableEvent(ownEvent, this.provider.hooks);
    const { type, command, matcher, condition } = listed;
    const hook: DeclaredHook = {
      event,
      ownEvent,
      type,
      command: type === 'command' ? command : undefined,
      matcher,
      condition,
    };
    const part =
      same.sort((a, b) => rank(a) - rank(b))[0] ??
      this.#add({ kind: 'hook', name: ownEvent, file: source, hook }, 'listed');
    // A list that is given again names the same hooks again.
    part.isListed = true;
    return part;
  }

  #addListed(kind: PartKind, name: string, file: string | undefined): SeenPart {
    const known = file && /\.md$/.test(file) ? this.#byFile.get(file) : undefined;
    return known ?? this.#add({ kind: file?.endsWith(SKILL_FILE) ? 'skill' : kind, name, file }, 'listed');
  }

  #bare(name: string): string {
    const prefix = this.#prefixes.find((one) => name.startsWith(`${one}:`) || name.startsWith(`${one}.`));
    return prefix ? name.slice(prefix.length + 1) : name;
  }

  /** The file of a part that the CLI lists by name only, where just one fits. */
  #documentOf(kind: PartKind, given: string[]): string | undefined {
    if (!['skill', 'command', 'subagent'].includes(kind)) return undefined;
    const names = given.map((name) => this.#bare(name));
    const source = asString(
      manifestOf(this.plugin)
        ?.get('commands')
        .get(names[0] ?? '')
        .get('source').value,
    );
    if (source) return [path.join(this.plugin.dir, source)].find(isRegularFile);
    this.#documents ??= filesOf(this.plugin, ['.'], /\.md$/, 6).map(({ file }) => file);
    const fits = (file: string): boolean =>
      path.basename(file) === SKILL_FILE
        ? kind !== 'subagent' &&
          [path.basename(path.dirname(file)), readDocument(file).fields['name']].some((name) =>
            names.includes(asString(name)),
          )
        : names.some((name) => file.endsWith(`${path.sep}${name.replaceAll(':', path.sep)}.md`));
    const all = this.#documents.filter((file) => !this.#byFile.has(file) && fits(file));
    return all.length === 1 ? all[0] : undefined;
  }

  #add(candidate: Described, origin: SeenPart['origin'], owner?: string): SeenPart {
    const { kind, file, line, hook, settings } = candidate;
    const described = describe(this.plugin, candidate);
    const wanted = hook ? hookName(hook) : (described.name ?? candidate.name);
    const narrowed = hook?.condition ?? hook?.matcher;
    let name =
      narrowed && this.#byId.has(`${kind} ${wanted}`)
        ? `${wanted} (${shorten(narrowed.replace(/^mcp__.*__(?=\w+$)/, '…'), 30)})`
        : wanted;
    for (let count = 2; this.#byId.has(`${kind} ${name}`); count++) name = `${wanted} #${count}`;
    const part: SeenPart = {
      ...described,
      id: `${kind} ${name}`,
      kind,
      name,
      file,
      line,
      origin,
      isListed: false,
      hook,
      owner,
    };
    this.#byId.set(part.id, part);
    this.parts.push(part);
    if (settings) this.settings.set(part, settings);
    if (hook) return part;
    for (const one of new Set([wanted, candidate.name])) this.#note(part, one);
    if (!file || line || !isRegularFile(file)) return part;
    if (kind === 'code' || /\.(md|toml)$/.test(file)) this.#byFile.set(file, part);
    const inner: Candidate[] =
      file.endsWith('.md') && origin !== 'stray' ? hooksInFrontMatter(file, this.provider) : [];
    for (const one of inner) this.#add(one, 'named', part.id);
    return part;
  }

  #note(part: SeenPart, name: string): void {
    const key = keyOf({ kind: part.kind, name: spelt(name) });
    this.#byName.set(key, [...new Set([...(this.#byName.get(key) ?? []), part])]);
  }
}
