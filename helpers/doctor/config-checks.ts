import path from 'node:path';
import { askConfig, CONFIG_FIX } from '../child-run/config-question.js';
import type { RunSettings } from '../settings/settings.js';
import type { Diagnosis } from './project-checks.js';

export async function configChecks(config: string, { runnerEnv }: RunSettings): Promise<Diagnosis[]> {
  const told = await askConfig<Diagnosis[]>(config, {}, runnerEnv);
  if ('failure' in told) return [{ name: 'config', status: 'error', detail: told.failure, fix: CONFIG_FIX }];
  return [{ name: 'config', status: 'ok', detail: path.basename(config) }, ...told.answer];
}
