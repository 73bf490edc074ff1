// `fleetwright/core`: all that needs no Playwright. In the order of the folders' layers.
export type { JsonObject } from './text/json.js';
export type { Pattern } from './text/pattern.js';
export { Secrets } from './text/secrets.js';
export type {
  Conversation,
  Hold,
  Message,
  ModelCall,
  ModelRequest,
  Protocol,
  Reply,
  StopReason,
  ToolCall,
  ToolDefinition,
  ToolResult,
  Usage,
} from './protocols/conversation.js';
export { type Mode, type RunSettings, spendsTokens } from './settings/settings.js';
export type { VendorName } from './settings/vendors.js';
export type { Exit } from './process/exit.js';
export type { Program } from './process/program.js';
export { RunError, type RunErrorCode } from './process/run-error.js';
export type { Cell, Position } from './screen/frame.js';
export type { MouseButton } from './screen/mouse.js';
export type { Region } from './screen/search.js';
export type { Color, ColorScheme, Style } from './screen/style.js';
export type { Action, ActionRecord, ActionRunner, Call } from './timeline/action.js';
export type { CallSite } from './timeline/call-site.js';
export { Capture, type Chunk } from './timeline/capture.js';
export type { ConnectionAttempt } from './timeline/connection-attempt.js';
export type { ProgramRecord } from './timeline/program-record.js';
export { type Doubt, type Problem, Timeline } from './timeline/timeline.js';
export { WorkspaceFile } from './workspace/file.js';
export type { Folders } from './workspace/folders.js';
export type {
  Attached,
  Attachment,
  ChoiceDialog,
  Compaction,
  Cue,
  NpmSource,
  PermissionDialog,
  PermissionMode,
  PermissionModes,
  Permissions,
  Probe,
  ProviderCli,
  StartKind,
} from './providers/cli.js';
export type { VaryingContext } from './providers/context.js';
export type { Connection, Endpoint, Extensions, RealModel } from './providers/connection.js';
export {
  type AuthCommand,
  type CliProvider,
  defineProvider,
  type Provider,
  type ProviderAuth,
} from './providers/provider.js';
export type {
  PartKind,
  PluginCopy,
  PluginFormat,
  PluginInstall,
  PluginLayout,
  PluginSupport,
} from './providers/plugins.js';
export { type ProviderName, providers } from './providers/registry.js';
export type { NamedCall, OfferedSkill, ProviderTools, ToolKind } from './providers/tools.js';
export type { Budget, Cap, TokenBudget } from './tokens/budget.js';
export type { TokenCounts, Tokens, UsageSource } from './tokens/meter.js';
export type { Access, DirectAccess, LiveAccess, NoAccess } from './model/access.js';
export { Gate } from './model/script/gate.js';
export type { Destination } from './model/live/destination.js';
export type { InstallOptions } from './agent/install.js';
export type { Target } from './model/live/targets.js';
export type { RequestMatch } from './model/script/match.js';
export { Model } from './model/model.js';
export type { RecordingPlace } from './model/recordings/format.js';
export type { Fault } from './model/gateway/fault.js';
export { Rule, type RuleOptions } from './model/script/rule.js';
export type { ComputedTurn, RawEvent, Turn, TurnOptions } from './model/script/turn.js';
export { ScriptedCall, tool } from './model/tools/tool.js';
export type { CalledTool } from './model/tools/log.js';
export type { ToolMatch } from './model/tools/match.js';
export type { LimitOptions, NetworkOption, SandboxOption } from './spawn/limits.js';
export { type FindOptions, TerminalLocator } from './terminal/locator.js';
export { Mark } from './terminal/mark.js';
export type { SnapshotOptions } from './terminal/snapshot.js';
export { Terminal } from './terminal/terminal.js';
export { Cli } from './launch/cli.js';
export type { LaunchOptions, RunOptions, SpawnOptions, StartOptions } from './launch/options.js';
export type { RunResult } from './launch/result.js';
export type { SpawnedProgram } from './launch/spawned.js';
export { Workspace } from './launch/workspace.js';
export { Agent } from './agent/agent.js';
export type { AgentOptions } from './agent/options.js';
export type { AgentTerminal } from './agent/terminal.js';
export type { ConnectOptions } from './service/connect.js';
export type { EventMatch, ServiceEvent } from './service/event-match.js';
export { EventClient } from './service/events.js';
export type { Readiness, ServiceContext, ServiceOptions } from './service/options.js';
export { Service } from './service/service.js';
export { Scenario, type ScenarioOptions } from './scenario/scenario.js';
export { type Member, type MemberOptions, Team } from './scenario/team.js';
export { type TrialCounts, type TrialOptions, Trials } from './scenario/trials.js';
export { type ScenarioFixtures, withScenario, type WithScenarioOptions } from './scenario/with-scenario.js';
export { normalizeOutputForAssertions } from './fleet/normalize.js';
export { agentsFleetProgram, exampleSubject } from './fleet/program.js';
export {
  type FleetRunOptions,
  type MatrixOptions,
  type MatrixRow,
  runAgentsFleet,
  runAgentsFleetProviderMatrix,
} from './fleet/run.js';
export { readSettings, type Settings } from './fleet/settings.js';
export {
  type PlanOptions,
  type TempProject,
  type TempProjectOptions,
  withTempProject,
} from './fleet/temp-project.js';
export type { HookMatch } from './agent/hooks/match.js';
export type { CommandHooks, HookEvent, HookScripts, ProviderHooks } from './providers/hooks.js';
export type { HookCall } from './timeline/hook-run.js';
