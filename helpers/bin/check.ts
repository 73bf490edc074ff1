// The output of `fleetwright check`.
import path from 'node:path';
import { InvalidArgumentError } from 'commander';
import type { Selection } from '../check/plan.js';
import { toAnnotations } from '../check/report/annotations.js';
import { describeResults, resultsInMarkdown } from '../check/report/console.js';
import { toJson } from '../check/report/json.js';
import { Progress } from '../check/report/progress.js';
import { toSarif } from '../check/report/sarif.js';
import { standingOf } from '../check/result.js';
import { check } from '../check/run-all.js';
import { addToSummary, isUnderActions, pathsInRepository } from '../child-run/actions.js';
import { conclude } from '../child-run/request.js';
import { textIn } from '../files/text.js';
import { ownPackage } from '../init/origin.js';
import { fs } from '../libraries/lazy.js';
import { messageOf } from '../text/json.js';
import { type PluginOptions, pluginRequest, printJson } from './options.js';

export interface CheckFlags extends PluginOptions, Selection {
  strict?: boolean;
  sarif?: string;
}

export function shardIn(given: string): Selection['shard'] {
  const [, index = 0, total = 0] = /^\s*(\d+)\/(\d+)\s*$/.exec(given)?.map(Number) ?? [];
  if (index >= 1 && index <= total) return { index, total };
  throw new InvalidArgumentError('Write it as 1/3 for the first of three.');
}

/** Before the run, so that a wrong path costs no time, and no earlier file is taken for this run's. */
function clearSarif(file: string): void {
  const text = textIn(file);
  if (text.trim() && !(/"runs"/.test(text) && /"2\.1\.0"/.test(text)))
    throw new Error(
      `--sarif would overwrite ${file}, which is no SARIF file. Give another name, as in --sarif check.sarif.`,
    );
  try {
    fs.outputFileSync(file, '');
    fs.rmSync(file);
  } catch (error) {
    throw new Error(`--sarif cannot write ${file}: ${messageOf(error)}`, { cause: error });
  }
}

/** Gives the exit code. */
export async function checkCommand(dir: string, flags: CheckFlags): Promise<number> {
  const { changed, shard, json, strict = false } = flags;
  const request = pluginRequest(dir, flags);
  const { say } = request;
  const sarif = flags.sarif === undefined ? undefined : path.resolve(flags.sarif);
  if (sarif) clearSarif(sarif);
  const { results, isIdle, ...ending } = await check(
    { ...request, changed, shard },
    new Progress(process.stderr),
  );

  const hasRows = Object.values(results.agents).some(({ rows }) => rows.length > 0);
  const hasColours = !!process.stdout.isTTY && process.stdout.hasColors();
  if (json) printJson(toJson(results));
  else if (hasRows) console.log(`\n${describeResults(results, hasColours)}`);
  if (hasRows)
    addToSummary(() => resultsInMarkdown(results, `fleetwright check ${path.basename(request.dir)}`), say);
  // The runner reads both streams.
  for (const line of isUnderActions() ? toAnnotations(results, pathsInRepository(request.dir)) : [])
    (json ? say : console.log)(line);
  if (sarif)
    fs.writeJsonSync(sarif, toSarif(results, pathsInRepository(request.dir), ownPackage().version), {
      spaces: 2,
    });

  const standing = standingOf(results, strict);
  if (standing === 'warned') say('Under --strict, a warning fails the check.');
  if (standing === 'unchecked') say(isIdle ? 'There is nothing to check.' : 'Nothing was checked.');
  return conclude(ending, standing === 'passed' || (standing === 'unchecked' && isIdle), say);
}
