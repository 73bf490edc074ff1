// What `claude plugin validate` says of a plugin and of its marketplace.
import fs from 'node:fs';
import path from 'node:path';
import { settingsIn } from '../../files/data.js';
import { asObject, asObjects, asString, type JsonObject, parseJson, stringsIn } from '../../text/json.js';
import type { Diagnostic, Listing, Part, PartKind, Release, Runner } from '../plugins.js';

/** It would like a fuller manifest, and names in its own style. */
const ADVICE = /^No (marketplace )?(description|author|version)|kebab-case/;

/** It holds a name against the rules of its catalogue, and installs the plugin all the same. */
const OF_THE_CATALOGUE = /^Plugin name .* is reserved/;

const CODES: [RegExp, string][] = [
  [/unknown hook event/, 'unknown-event'],
  [/without quotes/, 'unquoted-path'],
  [/^Unknown field|\bignores it\b/, 'ignored-key'],
];

const NAMED: Record<string, PartKind> = {
  outputStyles: 'style',
  themes: 'theme',
  workflows: 'workflow',
  bin: 'program',
  monitors: 'monitor',
  lspServers: 'lsp',
};

function diagnosticsOf(entry: JsonObject): Diagnostic[] {
  const isManifest = ['plugin', 'marketplace'].includes(asString(entry['type']));
  return (['error', 'warning'] as const).flatMap((severity) =>
    asObjects(entry[`${severity}s`]).flatMap((found): Diagnostic | [] => {
      const [place, message] = [asString(found['path']), asString(found['message'])];
      // With an arrow, it repeats what it says of the plugin's own manifest.
      if (place.includes('→') || (severity === 'warning' && isManifest && ADVICE.test(message))) return [];
      return {
        severity: OF_THE_CATALOGUE.test(message) ? 'warning' : severity,
        message: severity === 'error' && place ? `${place}: ${message}` : message,
        code: severity === 'warning' ? CODES.find(([pattern]) => pattern.test(message))?.[1] : undefined,
        file: asString(entry['file']),
        at: place.match(/[^.[\]]+/g)?.map((key) => (/^\d+$/.test(key) ? Number(key) : key)),
      };
    }),
  );
}

function partsOf(provides: JsonObject, dir: string): Part[] {
  const modules = stringsIn(provides['modules'], 'path').map((file): Part => ({
    kind: 'code',
    name: path.basename(file),
    file: path.join(dir, file),
  }));
  const named = Object.entries(NAMED).flatMap(([field, kind]) =>
    [provides[field] ?? []].flat().map((one): Part => {
      const { name = one, command } = asObject(one);
      return { kind, name: asString(name), ...(typeof command === 'string' && { start: [command] }) };
    }),
  );
  return [...modules, ...named];
}

export async function validate(cli: Runner, { dir, marketplace, plugins }: Release): Promise<Listing> {
  const ask = async (target: string): Promise<Required<Pick<Listing, 'diagnostics'>> & JsonObject> => {
    const report = asObject(parseJson((await cli.run(['plugin', 'validate', target, '--json'])).stdout));
    const isOfPlugin = asObject(report['manifest'])['type'] !== 'marketplace';
    const entries = [asObject(report['manifest']), ...(isOfPlugin ? asObjects(report['contents']) : [])];
    return { ...report, diagnostics: entries.flatMap(diagnosticsOf) };
  };
  const listing = { parts: [] as Part[], diagnostics: [] as Diagnostic[] };
  if (marketplace?.isOwn) {
    const file = path.join(dir, marketplace.file);
    const entries = asObjects(settingsIn(file)['plugins']);
    listing.diagnostics = (await ask(file)).diagnostics.flatMap((one): Diagnostic | [] => {
      const entry = one.at?.[0] === 'plugins' ? entries[Number(one.at[1])] : undefined;
      if (!entry || plugins.some(({ name }) => name === entry['name'])) return one;
      // Another local entry is checked in its own turn.
      return typeof entry['source'] === 'string' ? [] : { ...one, severity: 'warning' };
    });
  }
  for (const plugin of plugins) {
    const manifest = path.join(plugin.dir, plugin.manifest);
    // A marketplace's entry may stand in for the manifest, which leaves it nothing to validate.
    if (!fs.existsSync(manifest)) continue;
    const { diagnostics, provides } = await ask(manifest);
    listing.diagnostics.push(...diagnostics);
    listing.parts.push(...partsOf(asObject(provides), plugin.dir));
  }
  return listing;
}
