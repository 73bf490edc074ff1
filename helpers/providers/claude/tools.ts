import type { ModelRequest } from '../../protocols/conversation.js';
import { contextOf } from '../offered.js';
import { oneQuestion } from '../questions.js';
import type { NamedCall, ProviderTools } from '../tools.js';

/** A skill that is named unlike its folder is listed as `- kit:folder (kit:name): …`. */
const LISTED_SKILL = /^- (\S+?)(?: \(([^\n)]+)\))?(?:: |$)/gm;

/** The lines that follow a heading, up to the next empty one. */
function listsAfter(heading: RegExp, request: ModelRequest): string {
  return contextOf(request)
    .split(heading)
    .slice(1)
    .map((rest) =>
      rest
        .trimStart()
        .split(/\n\n(?!- )|<\/system-reminder>/, 1)
        .join(),
    )
    .join('\n');
}

/** The tool's name among these. A plugin's MCP server has the plugin's name in front of its own. */
function among(names: string[], { name }: NamedCall): string | undefined {
  const ending = name.replace(/^mcp__/, '_');
  return names.find(
    (known) => known === name || (known.startsWith('mcp__plugin_') && known.endsWith(ending)),
  );
}

/** In a terminal it does not hold a prompt back for its servers, but a search for one of their tools waits. */
function toolsToCome({ name }: NamedCall, request: ModelRequest): string[] {
  const tool = /^mcp__.+?__(.+)/.exec(name)?.[1];
  const servers = tool ? listsAfter(/MCP servers are still connecting.*/, request).split('\n') : [];
  return servers.map((server) => `mcp__${server.replace(/[^\w-]/g, '_')}__${tool}`);
}

export const tools: ProviderTools = {
  askUser: (question, choices) => ({
    name: 'AskUserQuestion',
    input: oneQuestion(question, choices, { multiSelect: false }),
  }),

  shell: (command) => ({ name: 'Bash', input: { command } }),
  read: (file) => ({ name: 'Read', input: { file_path: file } }),
  write: (file, content) => ({ name: 'Write', input: { file_path: file, content } }),
  mcp: (server, name, input) => ({ name: `mcp__${server}__${name}`, input }),
  subagent: (prompt, name = 'general-purpose') => ({
    name: 'Agent',
    input: { description: 'Do a task', prompt, subagent_type: name, run_in_background: false },
  }),
  edit: (file, oldText, newText) => ({
    name: 'Edit',
    input: { file_path: file, old_string: oldText, new_string: newText },
  }),
  skill: (name) => ({ name: 'Skill', input: { skill: name } }),
  skills: (request) =>
    [...listsAfter(/The following skills are available.*/, request).matchAll(LISTED_SKILL)].map(
      ([, name = '', alias]) => ({ name, ...(alias && { alias }) }),
    ),
  skillBody: /^Base directory for this skill: (.+)/,
  refusal:
    /^(<tool_use_error>)?(Claude requested permissions to |Dangerous \w+ operation detected|Blocked: )/,
  reach(call, request) {
    const name = among(request.tools, call);
    return name ? { ...call, name } : undefined;
  },
  search(call, request) {
    const deferred = listsAfter(/deferred tools are now available.*/, request).split('\n');
    const name = among([...deferred, ...toolsToCome(call, request)], call);
    return name ? { name: 'ToolSearch', input: { query: `select:${name}` } } : undefined;
  },
};
