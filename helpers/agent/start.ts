// Turns the options of `ask` and `launch` into what one CLI is started with.
import fs from 'node:fs';
import path from 'node:path';
import type { Attached, Cue, Permissions, ProviderCli, StartKind } from '../providers/cli.js';
import { findAttachments } from './attachments.js';
import type { Features } from './features.js';
import type { AgentOptions } from './options.js';

/** How one start of a CLI differs from the plain one. */
export interface AgentStart {
  /** The whole list. `spell` gives the provider's own arguments around the extra ones. */
  args(spell: (extra: string[]) => string[]): string[];
  /** Turns the mode on, once the terminal takes input. */
  modeCue: Cue | undefined;
  resumes: boolean;
  /** The test counts on it to run the tools that the model calls. */
  allowsTools: boolean;
  attached: Attached;
}

/** Which CLI starts, and where. */
interface StartContext {
  cli: ProviderCli;
  features: Features;
  projectDir: string;
  homeDir: string;
  cwd: string;
}

/** The feature that each mode takes. A CLI that never asks allows everything as it is. */
const FEATURE_OF: Partial<Record<Permissions, string>> = { default: 'permissions', plan: 'plan' };

/** Throws for a wrong attachment, and skips the test for what the CLI lacks. */
export function planStart(
  kind: StartKind,
  { args: own = [], resume, permissions, attach = [] }: AgentOptions,
  { cli, features, projectDir, homeDir, cwd }: StartContext,
): AgentStart {
  const files = findAttachments(attach, projectDir);
  const hasOwnMode = cli.modes?.flags?.some((flag) => hasFlag(own, flag)) ?? false;
  const mode = permissions && !hasOwnMode ? modeOf(permissions, kind, cli, features) : undefined;
  const resuming = resume ? features.given(features.use('resume', 'resume')(kind, { homeDir, cwd })) : [];
  if (files.length > 0) features.need('attach');
  if (files.some(({ isImage }) => isImage)) features.need('images');
  const attached = features.given<Attached>((files.length > 0 && cli.attach?.(files, kind)) || {});

  const extra = [...(mode?.args ?? []), ...own, ...resuming, ...(attached.args ?? [])];
  const presets = (mode || hasOwnMode ? cli.modes?.presets : undefined) ?? [];
  return {
    args: (spell) => {
      const preset = presets.find((run) => indexOfRun(spell([]), run) >= 0);
      const all = spell(extra);
      return preset ? all.toSpliced(indexOfRun(all, preset), preset.length) : all;
    },
    modeCue: mode?.cue,
    resumes: !!resume,
    allowsTools: !hasOwnMode && (permissions ? permissions === 'allow' : kind === 'headless'),
    attached,
  };
}

function modeOf(
  permissions: Permissions,
  kind: StartKind,
  { modes }: ProviderCli,
  features: Features,
): { args: string[]; cue?: Cue } {
  const feature = FEATURE_OF[permissions];
  if (feature) features.need(feature);
  const mode = modes?.[permissions] ?? features.skip(features.noField(`cli.modes.${permissions}`));
  return { args: features.given(mode[kind]), cue: mode.cue };
}

/** `flag` may name a value, as in `--agent plan`. In `args` a value may also follow an equals sign. */
function hasFlag(args: string[], flag: string): boolean {
  return indexOfRun(wordsOf(args), flag.split(' ')) >= 0;
}

function indexOfRun(args: string[], run: string[]): number {
  return args.findIndex((_, start) => run.every((word, offset) => args[start + offset] === word));
}

/** The folders that the test's own arguments name, and that are not there. */
export function missingFolders(args: string[], { folderFlags = [] }: ProviderCli, cwd: string): string[] {
  const words = wordsOf(args);
  return words
    .flatMap((word, index) => (folderFlags.includes(words[index - 1] ?? '') ? path.resolve(cwd, word) : []))
    .filter((folder) => !fs.existsSync(folder));
}

function wordsOf(args: string[]): string[] {
  return args.flatMap((arg) => /^(-[\w-]+)=(.*)$/s.exec(arg)?.slice(1) ?? arg);
}
