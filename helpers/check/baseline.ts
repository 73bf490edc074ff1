// What a CLI has with no plugin. It is asked once for all the plugins of a marketplace.
import fs from 'node:fs';
import { textIn } from '../files/text.js';
import type { ModelRequest } from '../protocols/conversation.js';
import { skillsIn } from '../providers/offered.js';
import type { Part } from '../providers/plugins.js';
import type { Provider } from '../providers/provider.js';
import { labelOf } from '../providers/registry.js';
import { runFile } from '../settings/run-folder.js';
import { estimateRequestTokens, estimateTokens } from '../tokens/estimate.js';
import { slug } from '../workspace/folders.js';
import { toolsOffered } from './probes/provoking.js';
import { keyOf } from './roster.js';
import { PROMPT, type Sessions } from './sessions.js';

export interface Baseline {
  /** The keys of its own parts. */
  parts: string[];
  tools: string[];
  tokens: number;
  /** It lists sub-agents outside its requests. */
  listsSubagents: boolean;
}

/** Without the workspace's name, which differs from one plugin to the next. */
export function tokensOf({ body, user }: ModelRequest, workspaceName: string): number {
  return (
    estimateRequestTokens(Buffer.from(JSON.stringify(body).replaceAll(workspaceName, ''))) -
    estimateTokens(user.length)
  );
}

export const skillsOffered = (request: ModelRequest, { tools }: Provider): Part[] =>
  skillsIn(request, tools).map(({ name, alias, path }) => ({
    kind: 'skill',
    name,
    aliases: alias ? [alias] : [],
    file: path,
  }));

/** It gives the CLI's own words where that sends no request. */
export async function baselineOf(
  provider: Provider,
  sessions: Sessions,
  workspaceName: string,
): Promise<Baseline | string> {
  const file = runFile(`baseline-${slug(labelOf(provider))}`);
  const known = textIn(file);
  if (known) return JSON.parse(known) as Baseline;

  const listed: Part[] = [];
  sessions.hear = ({ parts = [] }) => listed.push(...parts);
  const { first, steps } = await sessions.send('tools', { role: 'prompt', label: PROMPT });
  await sessions.end();
  sessions.steps.length = 0;
  if (!first) return steps[0].said;
  const baseline: Baseline = {
    parts: [...listed, ...skillsOffered(first, provider)].map(keyOf),
    tools: toolsOffered(first),
    tokens: tokensOf(first, workspaceName),
    listsSubagents: listed.some(({ kind }) => kind === 'subagent'),
  };
  // Another worker may be reading it.
  fs.writeFileSync(`${file}.${process.pid}`, JSON.stringify(baseline));
  fs.renameSync(`${file}.${process.pid}`, file);
  return baseline;
}
