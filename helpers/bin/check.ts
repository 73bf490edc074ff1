// The output of `fleetwright check`.
import { check } from '../check/run-all.js';
import { describeReport } from '../check/table.js';
import { conclude } from '../child-run/request.js';
import { type PluginOptions, pluginRequest } from './options.js';

/** Gives the exit code. */
export async function checkCommand(dir: string, options: PluginOptions): Promise<number> {
  const request = pluginRequest(dir, options);
  const { report, ...ending } = await check(request);
  const has = (wanted: string): boolean => report.checks.some(({ status }) => status === wanted);
  if (options.json) console.log(JSON.stringify(report, null, 2));
  else if (report.checks.length > 0) console.log(`\n${describeReport(report)}`);
  if (!has('passed') && !has('failed')) console.error('Nothing was checked.');
  return conclude(ending, has('passed') && !has('failed'), request.say);
}
