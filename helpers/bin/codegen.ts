import { askConfig, CONFIG_FIX } from '../child-run/config-question.js';
import { codegen, type CodegenRequest, type Outcome } from '../codegen/codegen.js';
import { textIn } from '../files/text.js';
import { configsIn } from '../init/projects.js';
import { nameIn, providers } from '../providers/registry.js';
import { readRunSettings } from '../settings/settings.js';

/** A config with no word of us is for other tests, unless nothing else can tell what to start. */
function configFor({ rootDir, agent, command }: CodegenRequest): string | undefined {
  const needsOne = agent ? !Object.hasOwn(providers, nameIn(agent)) : command.length === 0;
  return configsIn(rootDir).find((file) => needsOne || /fleetwright|\bprogram\b/.test(textIn(file)));
}

async function outcomeOf(request: CodegenRequest): Promise<Outcome> {
  const config = configFor(request);
  if (!config) return codegen(request, []);
  const told = await askConfig<Outcome>(config, { codegen: request }, readRunSettings().runnerEnv);
  return 'answer' in told ? told.answer : { warnings: [], error: `${told.failure}\n${CONFIG_FIX}` };
}

/** Gives the lines to print. */
export async function codegenCommand(request: CodegenRequest): Promise<string[]> {
  const outcome = await outcomeOf(request);
  for (const warning of outcome.warnings) console.error(`warning: ${warning}`);
  if ('error' in outcome) throw new Error(outcome.error);
  return outcome.lines;
}
