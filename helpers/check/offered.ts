// The parts that the first request shows the model.
import path from 'node:path';
import { plainName } from '../model/tools/kind.js';
import type { ModelRequest } from '../protocols/conversation.js';
import { contextOf, subagentIn } from '../providers/offered.js';
import type { Provider } from '../providers/provider.js';
import { type Baseline, skillsOffered } from './baseline.js';
import type { SeenPart } from './observation.js';
import { toolsOffered } from './probes/provoking.js';
import type { Roster } from './roster.js';

/** Gives the name under which each skill of the plugin is offered. */
export function takeOffered(
  request: ModelRequest,
  roster: Roster,
  provider: Provider,
  baseline: Baseline,
  plugin: string,
): Map<SeenPart, string> {
  const skills = skillsOffered(request, provider);
  const offered = new Map<SeenPart, string>();
  for (const skill of skills) {
    const part = roster.take(skill);
    if (part?.kind === 'skill' && !offered.has(part)) offered.set(part, skill.name);
  }
  const ofKind = (wanted: string): SeenPart[] =>
    roster.parts.filter(({ kind, origin }) => kind === wanted && origin !== 'stray');

  const context = contextOf(request);
  for (const part of ofKind('context'))
    part.isListed = context.includes(part.sample || `${path.sep}${part.name}`);

  if (!baseline.listsSubagents && !provider.plugins?.ignores?.subagent) {
    for (const part of ofKind('subagent')) {
      const names = [part.name, path.basename(part.file ?? '').replace(/(\.agent)?\.md$/, '')];
      const found = names.map((name) => subagentIn(request, `${plugin}:${name}`));
      part.isListed ||= found.some((name) => name && !skills.some((skill) => skill.name === name));
    }
  }

  // A tool is of the server with the longest name that fits.
  const prefixOf = ({ name }: SeenPart): string =>
    plainName(provider.tools?.mcp?.(name, '', {}).name ?? name);
  const servers = ofKind('mcp').sort((a, b) => b.name.length - a.name.length);
  const hasCode = ofKind('code').length > 0;
  for (const name of toolsOffered(request).filter((one) => !baseline.tools.includes(one))) {
    const server = servers.find((one) => plainName(name).startsWith(prefixOf(one)));
    if (server) Object.assign(server, { isListed: true, isUp: true });
    // A CLI adds tools of its own for a server.
    else if (hasCode && !/mcp|^lsp$/i.test(name)) roster.take({ kind: 'tool', name });
  }
  return offered;
}
