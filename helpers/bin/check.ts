// The output of `fleetwright check`.
import { describeResults } from '../check/report/console.js';
import { toJson } from '../check/report/json.js';
import { Progress } from '../check/report/progress.js';
import { check } from '../check/run-all.js';
import { conclude } from '../child-run/request.js';
import { type PluginOptions, pluginRequest } from './options.js';

/** Gives the exit code. */
export async function checkCommand(dir: string, options: PluginOptions): Promise<number> {
  const request = pluginRequest(dir, options);
  const { results, ...ending } = await check(request, new Progress(process.stderr));
  const report = toJson(results);
  const has = (wanted: string): boolean => report.checks.some(({ status }) => status === wanted);
  const hasColours = !!process.stdout.isTTY && process.stdout.hasColors();
  if (options.json) console.log(JSON.stringify(report, null, 2));
  else if (report.checks.length > 0) console.log(`\n${describeResults(results, hasColours)}`);
  if (!has('passed') && !has('failed')) console.error('Nothing was checked.');
  return conclude(ending, has('passed') && !has('failed'), request.say);
}
