// `fleetwright/core`: all that needs no Playwright. What users call comes first, then the types that they meet.
export { RunError } from './process/run-error.js';
export { defineProvider } from './providers/define.js';
export { providers } from './providers/registry.js';
export { tool } from './model/tools/tool.js';
export { withScenario } from './scenario/with-scenario.js';
export { normalizeOutputForAssertions } from './fleet/normalize.js';
export { agentsFleetProgram } from './fleet/program.js';
export { runAgentsFleet, runAgentsFleetProviderMatrix } from './fleet/run.js';
export { withTempProject } from './fleet/temp-project.js';

export type { Agent } from './agent/agent.js';
export type { HookMatch } from './agent/hooks/match.js';
export type { InstallOptions } from './agent/install.js';
export type { AgentOptions } from './agent/options.js';
export type { AgentTerminal } from './agent/terminal.js';
export type { FleetRunOptions, MatrixOptions, MatrixRow } from './fleet/run.js';
export type { PlanOptions, TempProject, TempProjectOptions } from './fleet/temp-project.js';
export type { Cli } from './launch/cli.js';
export type { LaunchOptions, RunOptions, SpawnOptions, StartOptions } from './launch/options.js';
export type { RunResult } from './launch/result.js';
export type { SpawnedProgram } from './launch/spawned.js';
export type { Workspace } from './launch/workspace.js';
export type { Mcp, McpServerOptions, ScriptedMcpServer } from './mcp/mcp.js';
export type { McpCall } from './mcp/server.js';
export type { DescribedMcpTool, McpAnswer, McpHandler, McpMishap, McpTool } from './mcp/tools.js';
export type { Fault } from './model/gateway/fault.js';
export type { Model } from './model/model.js';
export type { Gate } from './model/script/gate.js';
export type { RequestMatch } from './model/script/match.js';
export type { Rule, RuleOptions } from './model/script/rule.js';
export type { ComputedTurn, RawEvent, RawOptions, Turn, TurnOptions } from './model/script/turn.js';
export type { CalledTool } from './model/tools/log.js';
export type { ToolMatch } from './model/tools/match.js';
export type { ScriptedCall } from './model/tools/tool.js';
export type { Exit } from './process/exit.js';
export type { Resources } from './process/gauge.js';
export type { Program } from './process/program.js';
export type { RunErrorCode } from './process/run-error.js';
export type {
  Conversation,
  Message,
  ModelRequest,
  Protocol,
  StopReason,
  ToolCall,
  ToolDefinition,
  ToolResult,
  Usage,
} from './protocols/conversation.js';
export type { Permissions } from './providers/cli.js';
export type { Extensions } from './providers/connection.js';
export type { HookEvent, HookScripts } from './providers/hooks.js';
export type { Provider } from './providers/provider.js';
export type { ProviderName } from './providers/registry.js';
export type { ToolKind } from './providers/tools.js';
export type { TestOptions } from './scenario/plan.js';
export type { Member, MemberOptions, Team } from './scenario/team.js';
export type { TrialCounts, TrialOptions, Trials } from './scenario/trials.js';
export type { ScenarioFixtures, WithScenarioOptions } from './scenario/with-scenario.js';
export type { Cell, Position } from './screen/frame.js';
export type { MouseButton } from './screen/mouse.js';
export type { Region } from './screen/search.js';
export type { Color, ColorScheme, Style } from './screen/style.js';
export type { ConnectOptions } from './service/connect.js';
export type { EventMatch, ServiceEvent } from './service/event-match.js';
export type { EventClient } from './service/events.js';
export type { Readiness, ServiceContext, ServiceOptions } from './service/options.js';
export type { Service } from './service/service.js';
export type { NetworkOption, SandboxOption } from './spawn/limits.js';
export type { FindOptions, TerminalLocator } from './terminal/locator.js';
export type { Mark } from './terminal/mark.js';
export type { SnapshotOptions } from './terminal/snapshot.js';
export type { LocatorHandlerOptions } from './terminal/pop-ups.js';
export type { Terminal } from './terminal/terminal.js';
export type { JsonObject } from './text/json.js';
export type { Pattern } from './text/pattern.js';
export type { ConnectionAttempt } from './timeline/connection-attempt.js';
export type { HookCall } from './timeline/hook-run.js';
export type { TokenBudget } from './tokens/budget.js';
export type { TokenCounts, Tokens, UsageSource } from './tokens/meter.js';
export type { WorkspaceFile } from './workspace/file.js';
