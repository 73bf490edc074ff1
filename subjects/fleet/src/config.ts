import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import { fleetHome, read } from './files.js';

const names = z._default(z.array(z.string()), []);

const schema = z.object({
  permissions: z.prefault(z.object({ allow: names, deny: names }), {}),
  yoloAcks: names,
  allowPrivilegeEscalation: z._default(z.boolean(), false),
  mcpServers: z._default(z.record(z.string(), z.object({ command: z.string(), args: names })), {}),
});

export type Config = z.infer<typeof schema>;

/** A config that is wrong anywhere is set aside whole, so that half of it can never widen a permission. */
export function loadConfig(): Config {
  const file = path.join(fleetHome, 'config.json');
  const fallBack = (problem: string): Config => {
    console.error(`Warning: ignoring ${file}: ${problem}. Using the defaults.`);
    return schema.parse({});
  };
  if (!fs.existsSync(file)) return schema.parse({});

  let json: unknown;
  try {
    json = JSON.parse(read(file).replace(/^\uFEFF/, ''));
  } catch {
    return fallBack('it is not valid JSON');
  }
  const parsed = schema.safeParse(json);
  if (parsed.success) return parsed.data;
  const places = parsed.error.issues.map((issue) => issue.path.join('.') || 'the top level');
  return fallBack(`${places.join(', ')} has the wrong type`);
}
