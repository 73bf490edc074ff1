// Sorts what lies in a folder of evals into what is read, what is only named, and data.
import fs from 'node:fs';
import path from 'node:path';
import { isFolder, isWithin, realPathOf } from '../files/paths.js';
import { isRegularFile } from '../files/regular-file.js';
import { textIn } from '../files/text.js';
import { entriesIn, isToolFolder } from '../files/walk.js';
import { hasManifest } from '../plugin/find.js';
import { isSkill } from '../plugin/skills.js';
import { RECORDINGS } from './case.js';
import { caseFolder, isSurelyCase } from './case-folder.js';
import { contentOf, hasListName } from './list-format.js';
import { linkOutOf } from './wording.js';

/** A list, the first file of a case, or something like them with the reason why it is not run. */
export type Sighting = { file: string } & (
  { kind: 'list' } | { kind: 'case'; mayBeData: boolean } | { kind: 'other'; reason: string }
);

/** Below these, only what is surely a case runs. */
const DATA_FOLDER = /^(results|mocks|fixtures?|files)$/i;
/** In these, a prompt.md with no graders is no mistake. */
const LIKE_DATA = /^(data|inputs?|outputs?|samples?|assets|resources|_.*)$/i;

interface Place {
  /** No link is followed out of it. */
  subject: string;
  /** The real paths of the folders above, up to that of the evals. */
  above: string[];
  /** Why a list here is taken for data. */
  asData?: string;
  /** Why nothing here runs. */
  asPart?: string;
}

const other = (file: string, reason: string): Sighting[] => [{ file, kind: 'other', reason }];

function sightFile(file: string, { above, asData, asPart }: Place): Sighting[] {
  const content = contentOf(file);
  const reason = asPart ?? asData;
  const isNamed = hasListName(file) && (content !== 'results' || /^evals\./i.test(path.basename(file)));
  if (reason) return content === 'list' || (isNamed && content === 'prompts') ? other(file, reason) : [];
  if (isNamed || (content === 'list' && above.length === 0)) return [{ file, kind: 'list' }];
  if (content === 'list')
    return other(
      file,
      'it may be data. To run it, name it evals.json or move it to the top of its evals folder',
    );
  return content === 'prompts' ? other(file, 'it has prompts, but is no list that fleetwright can read') : [];
}

function sightInner(dir: string, place: Place): Sighting[] {
  const real = fs.realpathSync(dir);
  if (place.above.some((outer) => isWithin(real, outer))) return [];
  if (!isWithin(place.subject, real)) {
    const reason = `it is ${linkOutOf(place.subject)}. Move it into that folder`;
    return (place.asData ?? place.asPart) ? [] : other(dir, reason);
  }
  const name = path.basename(dir);
  const isAside =
    name.startsWith('.') || ((isSkill(dir) || hasManifest(dir)) && !isSurelyCase(caseFolder(dir)));
  const asPart = isAside ? `it lies in ${name}/, which is a skill, a plugin or a hidden folder` : undefined;
  return sightFolder(dir, { ...place, asPart: place.asPart ?? asPart });
}

function sightFolder(dir: string, place: Place): Sighting[] {
  const isTop = place.above.length === 0;
  const own = caseFolder(dir);
  const file = own.prompt ?? own.yaml;
  const name = path.basename(dir);
  const isData = !isTop && DATA_FOLDER.test(name);
  const asData = isData ? `it lies in ${name}/, and is taken for data. To run it, move it out` : place.asData;
  const isCase = !!file && (isSurelyCase(own) || !(isTop || asData || place.asPart));
  const inner: Place = {
    ...place,
    asData,
    above: [...place.above, fs.realpathSync(dir)],
    asPart: isCase && !isTop ? `it lies inside the case ${name}` : place.asPart,
  };
  const isCases = (entry: string): boolean =>
    isCase && [own.yaml, ...own.doubles, ...own.graders.map((one) => path.dirname(one))].includes(entry);
  const entries = entriesIn(dir).filter(
    (entry) => !isCases(entry) && !isToolFolder(entry) && path.basename(entry) !== RECORDINGS,
  );
  const rest = [
    ...entries
      .filter((entry) => isRegularFile(entry) && !path.basename(entry).startsWith('.'))
      .flatMap((entry) => sightFile(entry, { ...inner, above: place.above })),
    ...entries.filter(isFolder).flatMap((folder) => sightInner(folder, inner)),
  ];
  if (isCase && place.asPart) return [...other(file, place.asPart), ...rest];
  const isLikeData = inner.above.slice(1).some((one) => LIKE_DATA.test(path.basename(one)));
  if (isCase)
    return [{ file, kind: 'case', mayBeData: isSurelyCase(own) ? !!place.asData : isLikeData }, ...rest];
  if (asData ?? place.asPart) return rest;
  const grader = own.graders.find((one) => /^type:/m.test(textIn(one)));
  return [
    ...(grader ? other(path.dirname(grader), 'there is no prompt.md or case.yaml beside it') : []),
    ...entries.flatMap((entry) => (realPathOf(entry) ? [] : other(entry, 'it is a link that leads nowhere'))),
    ...rest,
  ];
}

export const scan = (folder: string, subject: string): Sighting[] =>
  sightFolder(folder, { subject, above: [] });
