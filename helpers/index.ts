// `fleetwright/core`: all that needs no Playwright.
export type { Agent, AgentOptions } from './agent/agent.js';
export type { AgentTerminal } from './agent/terminal.js';
export type { Cli } from './launch/cli.js';
export type { LaunchOptions, RunOptions, RunResult } from './launch/launcher.js';
export type {
  Message,
  ModelRequest,
  Protocol,
  ToolCall,
  ToolResult,
  Usage,
} from './protocols/conversation.js';
export type { Gate } from './model/gate.js';
export type { RequestMatch } from './model/match.js';
export type { Model } from './model/model.js';
export type { Fault, Rule, Turn, TurnOptions } from './model/rule.js';
export { type ScriptedCall, tool } from './model/tool.js';
export type { Pattern } from './text/pattern.js';
export type { Exit } from './process/exit.js';
export type { Program } from './process/program.js';
export { RunError } from './process/run-error.js';
export type { Connection, Endpoint, Extensions } from './providers/connection.js';
export { defineProvider, type Provider, type ProviderAuth, type ProviderCli } from './providers/provider.js';
export { Scenario, type ScenarioOptions } from './scenario/scenario.js';
export type { Cell, Position } from './screen/frame.js';
export type { FindOptions, TerminalLocator } from './terminal/locator.js';
export type { Mark } from './terminal/mark.js';
export type { Region } from './screen/search.js';
export type { Color, Style } from './screen/style.js';
export type { Terminal } from './terminal/terminal.js';
export type { TokenCounts, Tokens, UsageSource } from './tokens/meter.js';
export type { WorkspaceFile } from './workspace/file.js';
export type { Workspace } from './launch/workspace.js';
export { normalizeOutputForAssertions } from './fleet/normalize.js';
export { agentsFleetProgram, exampleSubject } from './fleet/program.js';
export { type Mode, readSettings, type Settings, spendsTokens } from './settings/settings.js';
export {
  type FleetRunOptions,
  type MatrixOptions,
  type MatrixRow,
  runAgentsFleet,
  runAgentsFleetProviderMatrix,
} from './fleet/run.js';
export { type TempProject, type TempProjectOptions, withTempProject } from './fleet/temp-project.js';
export type { TokenBudget } from './tokens/budget.js';
export type { Member, MemberOptions, Team } from './scenario/team.js';
export type { EventClient, EventMatch, ServiceEvent } from './service/events.js';
export type { Readiness, ServiceOptions } from './service/process.js';
export type { Service } from './service/service.js';
