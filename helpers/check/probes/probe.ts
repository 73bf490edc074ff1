import type { ScriptedCall } from '../../model/tools/tool.js';
import type { ModelRequest } from '../../protocols/conversation.js';
import type { ToolKind } from '../../providers/tools.js';
import type { ProbeResult } from '../observation.js';

/** A tool call that the model makes to see what the plugin does. */
export interface Probe extends Pick<ProbeResult, 'role' | 'label' | 'about'> {
  kind: ToolKind;
  isRepeated?: boolean;
  /** It gives nothing for a call that is not to be made after all. */
  call(request: ModelRequest): ScriptedCall | undefined;
  /** `news` is what has reached the model since the call. By default a call has its effect unless it fails. */
  hadEffect?(news: string, result: Pick<ProbeResult, 'said' | 'isError'>): boolean;
}

/** What the model is to do about one prompt, once its first request has shown what is on offer. */
export type Plan = (first: ModelRequest) => Probe[];
