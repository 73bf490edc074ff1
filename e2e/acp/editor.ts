import { Readable, Writable } from 'node:stream';
import * as acp from '@agentclientprotocol/sdk';
import type { SpawnedProgram } from 'fleetwright';

interface Turn {
  stopReason: acp.StopReason;
  /** What the agent said. */
  text: string;
  /** The tool calls that it asked permission for. */
  asked: acp.ToolCallUpdate[];
}

/** Does what an editor does: opens a session in `cwd`, sends a prompt, and gives `answer` to each permission request. */
export function promptAsEditor(
  { stdin, stdout }: SpawnedProgram,
  { cwd, prompt, answer }: { cwd: string; prompt: string; answer: acp.PermissionOptionKind },
): Promise<Turn> {
  const asked: Turn['asked'] = [];
  const editor = acp.client().onRequest(acp.methods.client.session.requestPermission, ({ params }) => {
    asked.push(params.toolCall);
    const option = params.options.find(({ kind }) => kind === answer);
    if (!option) throw new Error(`The agent does not offer ${answer}.`);
    return { outcome: { outcome: 'selected', optionId: option.optionId } };
  });
  const stream = acp.ndJsonStream(
    Writable.toWeb(stdin),
    Readable.toWeb(stdout) as ReadableStream<Uint8Array>,
  );

  return editor.connectWith(stream, async (agent) => {
    await agent.request(acp.methods.agent.initialize, { protocolVersion: acp.PROTOCOL_VERSION });
    const session = await agent.buildSession(cwd).start();
    const [{ stopReason }, text] = await Promise.all([session.prompt(prompt), session.readText()]);
    return { stopReason, text, asked };
  });
}
