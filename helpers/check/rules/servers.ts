// An MCP server or a language server starts.
import { about, type Finding, type Rule } from '../finding.js';
import type { Observation, SeenPart } from '../observation.js';
import { nounOf } from './dropped.js';
import { errorsAbout, hasRun, partsOf, quote } from './evidence.js';
import { excuse } from './excuse.js';
import { faultyFile } from './file-faults.js';

const NEEDS_LOGIN = /\b40[13]\b|needs.auth|unauthori[sz]ed|\b[Aa]uth\w* ?[Rr]equired|OAuth|not logged in/i;
const ANSWERED = /\b(40[04-9]|41\d)\b|Not Found|content.type/i;

function remote(part: SeenPart, who: string, said: string): Finding {
  const cliSaid = quote(said);
  if (NEEDS_LOGIN.test(said)) return about(part, 'needs-setting', `${who} needs its user to log in.`);
  if (ANSWERED.test(said))
    return about(part, 'server-failed', `${who} answers at its URL, but not as an MCP server.`, {
      cliSaid,
      fix: 'Correct its URL or its type.',
    });
  return about(part, 'machine-lacks', `${who} cannot be reached from here.`, {
    cliSaid,
    fix: 'Check again where it can.',
  });
}

function judge(seen: Observation, part: SeenPart): Finding {
  const who = `The ${nounOf(part)} ${part.name}`;
  const said = errorsAbout(seen, part);
  const [program = ''] = part.start ?? [];
  const excused = faultyFile(part, who, said) ?? excuse(seen, part, who, said);
  if (excused) return excused;
  if (/^https?:/.test(program)) return remote(part, who, said);
  if (part.isUp === undefined && !said && part.kind === 'lsp')
    return about(part, 'not-checked', `${who} is listed, and the CLI has not started it.`);
  const relative = part.files?.find(({ isRelative }) => isRelative);
  const rooted = part.start?.find((word) => word.includes('PLUGIN_ROOT') && said.includes(word));
  const fix = rooted
    ? 'This CLI does not fill in that variable. Give a path from the plugin\'s folder, and `"cwd": "."`.'
    : relative && /Cannot find module|No such file|can't open/.test(said) && said.includes('<project>')
      ? `It starts in the user's project. Put the variable for the plugin's folder, such as \${CLAUDE_PLUGIN_ROOT}, before ${relative.file}.`
      : /Cannot find (package|module) '[^.<~/]/.test(said)
        ? 'A clone has no node_modules. Bundle the server, or commit a lock file for a CLI that installs from one.'
        : undefined;
  return about(part, 'server-failed', `${who} does not start${said ? '' : `: ${part.start?.join(' ')}`}.`, {
    cliSaid: quote(said),
    fix,
  });
}

export const servers: Rule = (seen) =>
  hasRun(seen)
    ? partsOf(seen, 'mcp', 'lsp').flatMap((part) => (part.isListed && !part.isUp ? judge(seen, part) : []))
    : [];
