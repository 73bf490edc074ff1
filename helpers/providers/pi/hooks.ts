import { pluginPreamble, STOP_FEEDBACK } from '../hook-scripts.js';
import type { ProviderHooks } from '../hooks.js';

const EXTENSION = `
export default (pi) => {
  pi.on('session_start', (event) => void reasonOf('sessionStart', event));
  pi.on('input', (event, { ui }) => {
    const reason = event.source !== 'extension' && reasonOf('prompt', event);
    if (!reason) return;
    ui.notify(reason, 'error');
    return { action: 'handled' };
  });
  pi.on('tool_call', (event) => {
    const reason = reasonOf('beforeTool', event);
    return reason ? { block: true, reason } : undefined;
  });
  pi.on('tool_result', (event) => void reasonOf('afterTool', event));
  // At agent_end it is too late for a headless run to go on.
  pi.on('turn_end', (event) => {
    const reason = event.message.stopReason === 'stop' && reasonOf('stop', event);
    if (reason) pi.sendUserMessage(${JSON.stringify(STOP_FEEDBACK)} + reason, { deliverAs: 'followUp' });
  });
  pi.on('session_before_compact', (event) => void reasonOf('beforeCompact', event));
  pi.on('session_shutdown', (event) => void reasonOf('sessionEnd', event));
};
`;

/** pi has no command hooks, so an extension runs a test's scripts. */
export const hooks: ProviderHooks = {
  events: {
    sessionStart: ['session_start'],
    prompt: ['input'],
    beforeTool: ['tool_call'],
    afterTool: ['tool_result'],
    stop: ['turn_end'],
    beforeCompact: ['session_before_compact'],
    sessionEnd: ['session_shutdown'],
  },
  shellTools: ['bash'],
  files: (scripts, folders) => ({
    '.pi/agent/extensions/fleetwright-scripts.js': `${pluginPreamble(scripts, folders)}
${EXTENSION}`,
  }),
};
