/** The text of a settings file that declares these hooks, which are commands unless they say otherwise. */
export const declaring = (event, ...hooks) =>
  JSON.stringify({ hooks: { [event]: [{ hooks: hooks.map((hook) => ({ type: 'command', ...hook })) }] } });
