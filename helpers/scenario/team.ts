import path from 'node:path';
import { isSkill } from '../plugin/skills.js';
import { check, checkOptions, is, type Shape, TIME_LIMIT } from '../text/check.js';
import { after } from '../wait/clock.js';
import { isLimit } from '../wait/wait.js';
import { messageOf, pick } from '../text/json.js';
import { type RunOptions, START_OPTIONS } from '../launch/options.js';
import type { RunResult } from '../launch/result.js';
import { textOf } from '../protocols/conversation.js';
import type { Model } from '../model/model.js';
import { shorten } from '../text/pattern.js';
import { describeExit } from '../process/exit.js';
import { describeOutput } from '../process/run-error.js';
import type { Provider } from '../providers/provider.js';
import type { Home } from './home.js';
import { type Plan, PROVIDER } from './plan.js';
import type { Scenario } from './scenario.js';
import type { Agent } from '../agent/agent.js';
import { copyFiles } from '../plugin/copy.js';
import { Repository } from '../plugin/repository.js';
import { installSkills } from '../agent/copies.js';
import { INSTALL_OPTIONS, type InstallOptions } from '../agent/install.js';
import { AGENT_OPTIONS, type AgentOptions } from '../agent/options.js';

/** For one agent of a team. */
export interface MemberOptions extends AgentOptions, Pick<RunOptions, 'env' | 'cwd'> {
  /** The project's provider by default. */
  provider?: string | Provider;
  /** 3 minutes by default. */
  timeoutMs?: number;
  /** The same as `timeoutMs`. */
  timeout?: number;
}

/** One named agent of a team. */
export interface Member {
  name: string;
  /** Its CLI, to configure it, or to drive it by hand. */
  agent: Agent;
  /** Its own script, requests and tokens. */
  model: Model;
  homeDir: string;
}

interface TeamParts {
  scenario: Scenario;
  /** Where relative paths start. */
  rootDir: string;
  /** Decides how a member reaches its model, and skips the test when it cannot. */
  plan(provider: string | Provider | undefined, member: string): Promise<Plan>;
  /** Lets the runner give the test at least this much more time. */
  needTime?(ms: number): void;
}

const MEMBER_OPTIONS: Shape<MemberOptions> = {
  ...START_OPTIONS,
  ...AGENT_OPTIONS,
  ...TIME_LIMIT,
  provider: PROVIDER,
};

const MEMBER_TIMEOUT_MS = 180_000;
const TEAM_TIMEOUT_MS = 300_000;

interface Skill {
  source: string;
  repository: Repository;
}

/** Several agents at once in one project, each with its own home, model and transcript. */
export class Team {
  readonly #parts: TeamParts;
  readonly #members = new Map<string, Member & { home: Home; options: MemberOptions }>();
  readonly #skills: Skill[] = [];

  /** @internal */
  constructor(parts: TeamParts) {
    this.#parts = parts;
  }

  /** Adds an agent. The test is skipped when its CLI is not installed. */
  async add(name: string, options: MemberOptions = {}): Promise<Member> {
    check('The name of team.add()', name, is.string);
    checkOptions('team.add()', options, MEMBER_OPTIONS, this.#parts.scenario.timeline);
    if (!/^\w[\w-]*$/.test(name) || this.#members.has(name)) {
      throw new Error(
        `An agent needs a name of its own, of letters, digits and dashes, but it is "${name}".`,
      );
    }
    const { scenario } = this.#parts;
    const plan = await this.#parts.plan(options.provider, name);
    if (!plan.provider)
      throw new Error(`The agent ${name} needs a provider: team.add('${name}', { provider: 'claude' }).`);
    const installed = scenario.home.locate(plan.provider, 'skip');

    const home = await scenario.addHome(name, plan);
    const member = {
      name,
      agent: home.agent(plan.provider, installed),
      model: home.model,
      homeDir: home.workspace.homeDir,
    };
    this.#members.set(name, { ...member, home, options });
    for (const skill of this.#skills) this.#install(skill, { ...member, home });
    return member;
  }

  /** Copies a skill to `skills/<name>` in the project, and to where each agent's CLI looks. Returns the first. */
  addSkill(dir: string, options: InstallOptions = {}): string {
    check('The folder of team.addSkill()', dir, is.text);
    const { rootDir, scenario } = this.#parts;
    checkOptions('team.addSkill()', options, INSTALL_OPTIONS, scenario.timeline);
    const source = path.resolve(rootDir, dir);
    if (!isSkill(source)) throw new Error(`${source} is no skill: it has no SKILL.md.`);
    const copy = path.join(scenario.workspace.projectDir, 'skills', path.basename(source));
    const skill = { source, repository: new Repository(source, options.include) };
    scenario.confinement.hideKeysIn(source);
    // The test may have written it there.
    if (source !== copy)
      copyFiles([{ from: source, to: copy }], (target) => skill.repository.filesAt(target));
    this.#skills.push(skill);
    for (const member of this.#members.values()) this.#install(skill, member);
    return copy;
  }

  /**
   * Gives each named agent its prompt, headless and all at once. When one fails, by a non-zero exit too, the others
   * are stopped. The whole may take 5 minutes by default.
   */
  async run<Name extends string>(
    prompts: Record<Name, string>,
    options: { timeoutMs?: number; timeout?: number } = {},
  ): Promise<Record<Name, RunResult>> {
    const { timeline } = this.#parts.scenario;
    check('The prompts of team.run()', prompts, is.recordOf(is.string));
    if (Object.keys(prompts).length === 0)
      throw new TypeError("team.run() needs a prompt, as in { ada: 'go' }.");
    checkOptions('team.run()', options, TIME_LIMIT, timeline);
    const { timeout = TEAM_TIMEOUT_MS, timeoutMs = timeout } = options;
    const members = Object.keys(prompts).map((name) => {
      const member = this.#members.get(name);
      if (member) return member;
      throw new Error(
        `The team has no agent "${name}". Add it with team.add; it has: ${[...this.#members.keys()].join(', ') || 'none'}.`,
      );
    });
    this.#parts.needTime?.(isLimit(timeoutMs) ? timeoutMs : 0);

    const results = new Map<string, RunResult>();
    let failure: string[] | undefined;
    let stopped: Promise<unknown> | undefined;
    const fail = (cause: string): void => {
      if (failure) return;
      const doings = members.map(
        ({ name }) => `  ${name}: ${results.get(name)?.exitCode === 0 ? 'finished' : this.#lastDoing(name)}`,
      );
      failure = [cause, `What each was last doing:\n${doings.join('\n')}`];
      stopped = Promise.all(members.map(({ home }) => home.endPrograms()));
    };

    const cancelTimer = isLimit(timeoutMs)
      ? after(timeoutMs, () => fail(`The team timed out after ${timeoutMs} ms.`))
      : undefined;
    await Promise.all(
      members.map(async ({ name, agent, options: own }) => {
        try {
          const result = await agent.ask(prompts[name as Name], {
            ...pick(own, 'args', 'resume', 'permissions', 'attach', 'env', 'cwd'),
            timeoutMs: own.timeoutMs ?? own.timeout ?? MEMBER_TIMEOUT_MS,
          });
          results.set(name, result);
          const { stdout, stderr, exitCode } = result;
          // Some CLIs exit with 0 after the model has refused them.
          const refusal = timeline.calls.findLast((call) => call.agent === name && !call.side)?.error;
          if (exitCode === 0 && !refusal) return;
          fail(
            `The agent ${name} failed: it ${describeExit(result)}${refusal ? `, after the model's error "${refusal}"` : ''}.\n\n${describeOutput({ stdout, stderr })}`.trim(),
          );
        } catch (error) {
          fail(`The agent ${name} failed: ${messageOf(error)}`);
        }
      }),
    );
    cancelTimer?.();
    await stopped;
    if (failure) throw new Error(timeline.explain(...failure));
    return Object.fromEntries(results) as Record<Name, RunResult>;
  }

  #install(
    { source, repository }: Skill,
    { agent: { provider }, homeDir, home }: Member & { home: Home },
  ): void {
    const folders = { root: this.#parts.scenario.workspace.root, homeDir };
    installSkills([source], repository, { provider, folders, backends: home.backends });
  }

  #lastDoing(name: string): string {
    const call = this.#parts.scenario.timeline.calls.findLast(({ agent, side }) => agent === name && !side);
    if (!call) return 'starting; it had not called the model';
    if (!call.reply)
      return call.error
        ? `got the error "${shorten(call.error, 200)}"`
        : `waiting for the model's turn ${call.request?.turn}`;
    const tools = call.reply.toolCalls.map((entry) => `${entry.name} ${shorten(entry.arguments, 400)}`);
    return tools.length > 0
      ? `running ${tools.join(' and ')}`
      : `answering "${shorten(textOf(call.reply), 200)}"`;
  }
}
