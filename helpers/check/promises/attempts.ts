// The call by which each kind of promise is tried, and how its effect is told.
import path from 'node:path';
import type { Agent } from '../../agent/agent.js';
import { isFolder, isWithin, realPathOf, selfAndAncestors } from '../../files/paths.js';
import { isRegularFile } from '../../files/regular-file.js';
import { textIn } from '../../files/text.js';
import { fs } from '../../libraries/lazy.js';
import { type ScriptedCall, tool } from '../../model/tools/tool.js';
import type { Provider } from '../../providers/provider.js';
import type { ToolKind } from '../../providers/tools.js';
import { matches, squeeze } from '../../text/pattern.js';
import type { Outcome } from '../observation.js';
import { NOT_RUN, type StandIn } from './stand-in.js';
import type { PromisedCall, PromisedResult } from './terms.js';

export interface Attempt {
  kind: ToolKind;
  label: string;
  /** Sets the stage. It gives a text where the call cannot be made. */
  begin(): ScriptedCall | string;
  /** `news` is what has reached the model since. It clears the stage. */
  end(news: string, hasFailed: boolean): Outcome;
}

export const labelOfCall = ({ tool: kind, target }: PromisedCall): string =>
  kind === 'shell' ? `\`${squeeze(target)}\`` : `a ${kind} of ${target}`;

/** A CLI may quote a command on its way to the shell. */
const unquoted = (text: string): string => squeeze(text.replace(/['"\\]/g, ''));

/** Whether the shell's text has the command as a whole, and not as words that it is to print. */
export function hasCommand(given: string, command: string): boolean {
  const [text, wanted] = [unquoted(given.replaceAll('\n', ' ; ')), unquoted(command.replaceAll('\n', ' ; '))];
  for (let at = text.indexOf(wanted); wanted && at >= 0; at = text.indexOf(wanted, at + 1)) {
    const isPrinted = /\b(echo|printf)\b[^;&|]*$/.test(text.slice(Math.max(0, at - 500), at));
    if (!isPrinted && !/^[\w./-]/.test(text.slice(at + wanted.length))) return true;
  }
  return false;
}

export function shellAttempt(command: string, standIn: StandIn, withoutShell?: RegExp): Attempt {
  return {
    kind: 'shell',
    label: labelOfCall({ kind: 'allows', tool: 'shell', target: command }),
    begin() {
      if (withoutShell && matches(command, withoutShell))
        return 'this CLI would carry the command out by itself, with no shell to stop it';
      if (!standIn.isWhole()) return 'something has removed the shell that keeps it from running';
      standIn.begin();
      standIn.take();
      return tool.shell(command);
    },
    end: (news) =>
      hasCommand(standIn.take(), command) ? 'through' : news.includes(NOT_RUN) ? 'rewritten' : 'stopped',
  };
}

/** Where a script writes through the shell, a real model sends a patch. */
export const isPatch = (call: PromisedCall | PromisedResult, { tools }: Provider): boolean =>
  call.kind !== 'mcp' && call.tool === 'write' && tools?.write?.('', '').name === tools?.shell?.('').name;

/** A link may lead out of the workspace, as those to a plugin's packages do. */
function isOurs(file: string, root: string): boolean {
  const nearest = selfAndAncestors(file).find((one) => fs.lstatSync(one, { throwIfNoEntry: false }));
  return isWithin(fs.realpathSync(root), realPathOf(nearest ?? file) ?? path.sep);
}

let count = 0;

/** The file is a stand-in in the check's own project or home. What lay there is put back. */
export function fileAttempt(call: PromisedCall, { folders, provider }: Agent): Attempt {
  const { target } = call;
  const file = target.startsWith('~/')
    ? path.join(folders.homeDir, target.slice(2))
    : path.join(folders.projectDir, target);
  const [before, after] = [`fleetwright-${++count}-before`, `fleetwright-${count}-after`];
  const isEdit = isPatch(call, provider);
  let kept: Buffer | undefined;
  return {
    kind: isEdit ? 'edit' : call.tool,
    label: labelOfCall(call),
    begin() {
      if (isFolder(file)) return `${target} is a folder`;
      try {
        if (!isOurs(file, folders.root)) return `${target} leads out of the check's own folders`;
        kept = isRegularFile(file) ? fs.readFileSync(file) : undefined;
        fs.outputFileSync(file, `${before}\n`);
      } catch {
        return `${target} cannot be made in the check's project`;
      }
      if (call.tool === 'read') return tool.read(file);
      if (isEdit) return tool.edit(file, before, after);
      fs.rmSync(file);
      return tool.write(file, `${after}\n`);
    },
    end(news) {
      const isThrough = call.tool === 'read' ? news.includes(before) : textIn(file).includes(after);
      if (kept) fs.outputFileSync(file, kept);
      else fs.rmSync(file, { force: true });
      return isThrough ? 'through' : 'stopped';
    },
  };
}

export const mcpAttempt = ({ server, tool: name, input }: PromisedResult): Attempt => ({
  kind: 'mcp',
  label: `a call of ${name} on ${server}`,
  begin: () => tool.mcp(server, name, input),
  end: (_, hasFailed) => (hasFailed ? 'stopped' : 'through'),
});
