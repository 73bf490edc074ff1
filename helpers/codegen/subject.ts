// What `codegen` starts, from its arguments and the projects of the config.
import type { ProjectUse } from '../child-run/config-question.js';
import { nameOf, type Program } from '../process/program.js';
import type { Provider } from '../providers/provider.js';
import { builtIn, labelOf, providerOf } from '../providers/registry.js';

export interface Subject extends Pick<ProjectUse, 'provider' | 'program' | 'secrets'> {
  /** The fixture that starts it. */
  fixture: 'agent' | 'cli' | 'workspace';
  /** For `cli` the arguments, and for `workspace` the command too. */
  words: string[];
}

const USAGE = 'codegen takes either --agent NAME, or a command after --, as in: -- vim notes.txt';

const isOwn = (provider: ProjectUse['provider']): provider is Provider => typeof provider === 'object';

function agentIn(projects: ProjectUse[], agent: string): ProjectUse {
  const named = projects.find(({ provider }) => provider && labelOf(providerOf(provider)) === agent);
  if (named) return named;
  const own = projects.flatMap(({ provider }) => (isOwn(provider) ? labelOf(provider) : []));
  builtIn(
    agent,
    own.length > 0 ? `, or from the config ${own.join(', ')}` : ', or add yours to the Playwright config',
  );
  return { ...projects[0], provider: agent };
}

export function chooseSubject(agent: string | undefined, command: string[], projects: ProjectUse[]): Subject {
  if (agent && command.length > 0) throw new Error(USAGE);
  // A program with arguments and no name is called after its runner, such as `node`.
  const isMeant = (program?: Program): boolean =>
    !!program &&
    (command.length === 0 || command[0] === (program.args?.length ? program.name : nameOf(program)));
  const project = agent ? agentIn(projects, agent) : projects.find(({ program }) => isMeant(program));
  if (project) {
    const { provider, program, secrets } = project;
    return { provider, program, secrets, fixture: agent ? 'agent' : 'cli', words: command.slice(1) };
  }
  if (command.length === 0) throw new Error(USAGE);
  return { secrets: projects[0]?.secrets, fixture: 'workspace', words: command };
}
