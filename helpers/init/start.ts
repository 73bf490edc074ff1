import fs from 'node:fs';
import path from 'node:path';
import type { JsonObject } from '../text/json.js';
import type { Site } from './site.js';
import type { Bin } from './toolchain.js';

/** What `init` knows of a folder, be that a plugin or another project. */
export interface Start {
  site: Site;
  named: string[];
  bin: Bin | undefined;
  manifest: JsonObject | undefined;
  /** The command that builds the folder. */
  build: string | undefined;
  isThere: (agent: string) => boolean;
  /** `npx fleetwright` finds this project's command, and not only for as long as npx runs. */
  hasCommand: boolean;
}

export const installAdvice = (agents: string[], { isThere }: Start, exec: string): string[] => {
  const missing = agents.filter((name) => !isThere(name));
  return missing.length > 0
    ? [`Install what is missing: ${exec} fleetwright install ${missing.join(' ')}`]
    : [];
};

export function buildAdvice({ site, bin, build: usual }: Start): string[] {
  if (!bin) return [];
  const { file, build = usual } = (process.platform === 'win32' && bin.windows) || bin;
  return fs.existsSync(path.resolve(site.dir, file))
    ? []
    : [`${file} does not exist yet. Build it first${build ? `: ${build}` : '.'}`];
}
