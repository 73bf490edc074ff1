// The text of a skill or a command reaches the model.
import { about, type Finding, type Rule } from '../finding.js';
import type { Observation, ProbeResult, SeenPart } from '../observation.js';
import { isTaken, partsOf, quote, saysNo, triesOf } from './evidence.js';
import { excuse } from './excuse.js';

/** A program of the plugin's own that cannot start or has crashed. Any other may just miss something in an empty project. */
const BROKEN =
  /Cannot find (module|package)|Traceback \(most recent|^\w*Error: .*\n\s+at |[Ss]yntax ?[Ee]rror|Permission denied|not found$|can't open file|\.(sh|py|[cm]?js): No such file/m;
const FROM_THE_SHELL = /Shell command failed/;
const NOT_ALLOWED = /permission check failed/;

function failure(
  seen: Observation,
  part: SeenPart,
  who: string,
  { said, hookRuns, lack }: ProbeResult,
): Finding {
  const cliSaid = quote(said);
  const isStopped = hookRuns.some(
    (run) => ['prompt', 'beforeTool'].includes(run.event) && (saysNo(run) || /^Denied by/.test(said)),
  );
  if (isStopped) return about(part, 'not-checked', `${who} was stopped by a hook.`, { cliSaid });
  if (lack) return about(part, 'machine-lacks', lack);
  const excused = excuse(seen, part, who, said);
  if (excused) return excused;
  if (FROM_THE_SHELL.test(said) && !BROKEN.test(said)) {
    const cause = part.needsArgument && !part.args ? 'with no argument' : 'in an empty project';
    return about(part, 'not-checked', `${who} runs a shell command that fails ${cause}.`, { cliSaid });
  }
  return about(part, 'text-missing', `${who} is listed, but its text does not reach the model.`, { cliSaid });
}

export const texts: Rule = (seen) =>
  partsOf(seen, 'skill', 'command')
    .filter((part) => isTaken(seen, part))
    .flatMap((part): Finding[] => {
      const who = `The ${part.kind} ${part.name}`;
      const tries = triesOf(seen, part);
      const last = tries.at(-1);
      // A command that is code has no text. That the CLI lists it is all there is to see.
      if (!last && part.origin === 'listed' && part.kind === 'command' && !part.call) return [];
      if (!last)
        return [
          about(
            part,
            'not-checked',
            `${who} ${part.sample ? 'was not tried' : 'has no fixed text to look for'}.`,
          ),
        ];
      if (!tries.some(({ hadEffect }) => hadEffect))
        return last.ending ? [] : [failure(seen, part, who, last)];
      const refused = tries.find(({ said }) => NOT_ALLOWED.test(said));
      if (!refused) return [];
      const fix = 'Add the program to `allowed-tools` in its front matter, as in Bash(node *).';
      return [
        about(part, 'needs-permission', `${who} stops for a user who has not allowed its shell command.`, {
          fix,
          cliSaid: quote(refused.said),
        }),
      ];
    });
