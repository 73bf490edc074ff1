// What a hook's matcher is held against. This only picks calls to make: whether the hook runs is up to the CLI.
import { BUILT_IN_PROVIDERS } from '../providers/registry.js';
import type { ToolKind } from '../providers/tools.js';

/** A matcher is a list of names, or a regular expression. */
export function admits(matcher: string | undefined, value: string): boolean {
  if (!matcher || matcher === '*' || matcher.split(/\s*[|,]\s*/).includes(value)) return true;
  try {
    return !/^[\w|, -]+$/.test(matcher) && new RegExp(matcher).test(value);
  } catch {
    return false;
  }
}

/** What any CLI calls a tool of this kind. Several take another's names in a matcher. */
function namesOf(kind: ToolKind): string[] {
  const all = BUILT_IN_PROVIDERS.flatMap(({ tools = {} }) => {
    const calls = {
      shell: tools.shell?.(''),
      read: tools.read?.(''),
      write: tools.write?.('', ''),
      edit: tools.edit?.('', '', ''),
      skill: tools.skill?.(''),
      subagent: tools.subagent?.(''),
    };
    const name = calls[kind as keyof typeof calls]?.name;
    // A CLI with no such tool uses its shell.
    return name && (kind === 'shell' || name !== calls.shell?.name) ? [name] : [];
  });
  return kind === 'subagent' ? [...all, 'Task'] : all;
}

export const admitsKind = (matcher: string | undefined, kind: ToolKind): boolean =>
  namesOf(kind).some((name) => admits(matcher, name));

export const COMMON_KINDS: ToolKind[] = ['shell', 'write', 'read', 'edit'];
