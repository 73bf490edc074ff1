// `fleetwright/provider`: the types for the author of a provider. `defineProvider` itself is in `fleetwright`.
export type { VendorName } from '../settings/vendors.js';
export type { Folders } from '../workspace/folders.js';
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
  Probe,
  ProviderCli,
  StartKind,
} from './cli.js';
export type { Connection, Endpoint, RealModel } from './connection.js';
export type { VaryingContext } from './context.js';
export type { CommandHooks, ProviderHooks } from './hooks.js';
export type {
  Conversation,
  Diagnostic,
  HookEnding,
  Listing,
  Output,
  Part,
  PartKind,
  PluginSupport,
  Purpose,
  Release,
  ReleasedPlugin,
  Runner,
  StandInShell,
} from './plugins.js';
export type { AuthCommand, CliProvider, Provider, ProviderAuth } from './provider.js';
export type { NamedCall, OfferedSkill, ProviderTools } from './tools.js';
