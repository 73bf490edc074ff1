import { Variables } from '../settings/variables.js';

/** Of every provider that was defined in this process: a test of one may print the key of another. */
const keyVariables = new Set<string>();

export function noteKeyVariables(names: string[]): void {
  for (const name of names) keyVariables.add(name);
}

/** The providers' real keys and tokens in the runner's environment. */
export function providerKeys(runnerEnv: NodeJS.ProcessEnv): string[] {
  return new Variables(runnerEnv).keys(keyVariables);
}
