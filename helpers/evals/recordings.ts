// The recording of a case on one agent is a file for each run. They are replaced together, and played together.
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { pathFrom } from '../files/paths.js';
import { entriesIn } from '../files/walk.js';
import { readRecording } from '../model/recordings/file.js';
import type { Recording, RecordingPlace } from '../model/recordings/format.js';
import { recordingFile } from '../model/recordings/place.js';
import { atExit } from '../process/at-exit.js';
import type { Provider } from '../providers/provider.js';
import { labelOf } from '../providers/registry.js';
import { distinct } from '../text/json.js';
import { type Eval, RECORDINGS } from './case.js';
import type { ArmName, EvalPlan } from './plan.js';

/** Each run's recording has its arm and its number after this name. */
export function recordingOf({ id, file, suite: { folder } }: Eval, provider: Provider): string {
  const titles = [pathFrom(folder, file), id];
  return recordingFile(path.join(folder, RECORDINGS), titles, labelOf(provider));
}

export const fileOfRun = (base: string, arm: ArmName, number: number): string =>
  base.replace(/json$/, `${arm}-${number}.json`);

/** The numbers of the runs that have a file. */
export function storedRuns(base: string, arm: ArmName): number[] {
  return entriesIn(path.dirname(base)).flatMap((file) => {
    const number = Number(/-(\d+)\.json$/.exec(file)?.[1]);
    return number > 0 && file === fileOfRun(base, arm, number) ? number : [];
  });
}

/** Of the files that can be read. The player says what is wrong with another. */
function headsOf(base: string, arm: ArmName): Pick<Recording, 'take' | 'choice'>[] {
  return storedRuns(base, arm).flatMap((number) => {
    try {
      const { take, choice } = readRecording(fileOfRun(base, arm, number));
      return { take, choice };
    } catch {
      return [];
    }
  });
}

/** How many runs were made, whether or not each has left a file. `least` stands in where the files do not tell. */
function runsMade(base: string, arm: ArmName, least: number): number {
  const counts = headsOf(base, arm).flatMap(({ take }) => take?.runs ?? []);
  return Math.max(...storedRuns(base, arm), ...(counts.length > 0 ? counts : [least]));
}

/** A replay plays all runs that were made, and at least as many as were `asked` for. */
export function forReplay(plan: EvalPlan, base: string, asked = 1): EvalPlan {
  const runsOf = (arm: ArmName): number => Math.max(asked, runsMade(base, arm, plan.runs[arm]));
  return { ...plan, runs: { with: runsOf('with'), without: runsOf('without') } };
}

/** Why the files of these arms are not one recording. Files that have no `take` are told apart by their model. */
export function whyMixed({ file, command }: RecordingPlace, arms: ArmName[]): string | undefined {
  const heads = arms.flatMap((arm) => headsOf(file, arm));
  const takes = distinct(heads.map(({ take }) => take?.id ?? ''));
  const models = distinct(heads.flatMap(({ choice }) => choice?.model ?? []));
  if (takes.length <= 1 && models.length <= 1) return undefined;
  const files = path.relative(process.cwd(), file).replace(/json$/, '*');
  return `The files ${files} are not from one recording, as after a merge, or when evalCases has recorded only the runs with the plugin. Run: ${command}`;
}

function isWhole(place: RecordingPlace, arms: ArmName[]): boolean {
  const hasAll = (arm: ArmName): boolean =>
    storedRuns(place.file, arm).length === runsMade(place.file, arm, 1);
  return arms.every(hasAll) && !whyMixed(place, arms);
}

/** A recording in the making. Its files lie beside those of the earlier one, under other names. */
export class Draft {
  /** Where the runs are recorded. */
  readonly place: RecordingPlace;
  readonly #cancelLastResort = atExit(() => this.#remove(this.place));

  constructor(
    private readonly final: RecordingPlace,
    private readonly plan: Pick<EvalPlan, 'arms' | 'runs'>,
  ) {
    const take = { id: randomBytes(4).toString('hex'), runs: plan.runs.with };
    this.place = { ...final, file: final.file.replace(/json$/, `draft-${take.id}.json`), take };
  }

  /** Takes the place of the earlier recording, unless that has all its runs and this has not. Then it says so. */
  settle(): string | undefined {
    const { final, place } = this;
    const { arms } = this.plan;
    const hasRuns = arms.some((arm) => storedRuns(place.file, arm).length > 0);
    // The earlier one may have been made with the plugin only.
    const earlier = arms.filter((arm) => storedRuns(final.file, arm).length > 0);
    const staysOut = !hasRuns || (!isWhole(place, arms) && earlier.length > 0 && isWhole(final, earlier));
    if (!staysOut) {
      this.#remove(final);
      for (const arm of arms)
        for (const run of storedRuns(place.file, arm))
          fs.renameSync(fileOfRun(place.file, arm, run), fileOfRun(final.file, arm, run));
    }
    this.#remove(place);
    this.#cancelLastResort();
    return staysOut && earlier.length > 0
      ? 'The earlier recording was left as it was, since not every run of this one has ended well.'
      : undefined;
  }

  #remove({ file }: RecordingPlace): void {
    for (const arm of this.plan.arms)
      for (const run of storedRuns(file, arm)) fs.rmSync(fileOfRun(file, arm, run));
  }
}
