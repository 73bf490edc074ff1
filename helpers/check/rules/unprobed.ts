// What the CLI lists, and no probe can try.
import { about, type Rule } from '../finding.js';
import { hasRun, partsOf } from './evidence.js';
import { faultyFile } from './file-faults.js';

const WHY: Record<string, string> = {
  monitor: 'runs only while a person has a session open',
  style: 'applies only once a person has chosen it',
  theme: 'applies only once a person has chosen it',
  workflow: 'may do anything, so it is not started',
  program: 'may do anything, so it is not started',
};

export const unprobed: Rule = (seen) => {
  if (!hasRun(seen)) {
    const message = 'No session has come as far as the model.';
    const parts = seen.parts.filter(({ origin }) => origin !== 'stray');
    return [{ code: 'not-checked', message }, ...parts.map((part) => about(part, 'not-checked', message))];
  }
  return partsOf(seen, ...Object.keys(WHY)).map((part) => {
    const who = `The ${part.kind} ${part.name}`;
    return faultyFile(part, who) ?? about(part, 'not-checked', `A ${part.kind} ${WHY[part.kind]}.`);
  });
};
