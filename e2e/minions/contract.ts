// What this suite expects of the extension beyond its tools' names and its transcript markers. To run the suite on
// another extension, adapt this file. A case reads each entry as {{name}}.

/** The variable that tells the extension where to log. */
export const LOG_DIR_VARIABLE = 'PI_MINIONS_LOG_DIR';

export const VALUES = {
  // Lifted from the header of the first result of spawn or spawn_bg.
  name: /Minion (\S+) \([0-9a-f]{8}\)/,
  id: /Minion \S+ \(([0-9a-f]{8})\)/,

  transcript: '{{logs}}/minions/{{id}}-{{name}}.log',
  debugLog: '{{logs}}/debug.log',

  running: '({{id}}) running',
  completed: '({{id}}) completed',
  aborted: '({{id}}) aborted',
  noneRunning: 'No minions are running',
  timedOut: 'timed out after 15000 ms',
  toldToFinish: 'reached your step limit',
  notFound: 'not found',
  defaultAgent: 'Agent: ephemeral',
};
