// What `--sarif` writes: https://docs.oasis-open.org/sarif/sarif/v2.1.0/sarif-v2.1.0.html
import type { JsonObject } from '../../text/json.js';
import type { Results } from '../result.js';
import { linesOf } from './console.js';
import { remarksIn } from './groups.js';

const SCHEMA = 'https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json';

/** Even in a plain message, `{0}` is a placeholder and `[a](b)` a link. */
const asText = (text: string): string =>
  text
    .replace(/\{\d+\}/g, '{$&}')
    .replace(/\[([^[\]]*)\](?=\()|\](?=\()/g, (found) => found.replace(/[[\]]/g, '\\$&'));

const uriOf = (file: string): string => file.split('/').map(encodeURIComponent).join('/');

/** Ignored findings are left out, since GitHub would open an alert for a suppressed one too. */
export function toSarif(
  results: Results,
  inRepository: (file: string) => string,
  version: string,
): JsonObject {
  const all = remarksIn(results).map((one) => ({
    ...one,
    level: one.severity === 'hint' ? 'note' : one.severity,
  }));
  const rules = [...new Map(all.map(({ finding, level }) => [finding.code, level]))];
  const driver = {
    name: 'fleetwright',
    semanticVersion: version,
    rules: rules.map(([id, level]) => ({
      id,
      shortDescription: { text: id },
      help: { text: `See ${id} in docs/findings.md of fleetwright.` },
      defaultConfiguration: { level },
    })),
  };
  const found = all.map(({ finding, agents, level }) => ({
    ruleId: finding.code,
    level,
    message: { text: asText([...linesOf(finding), `On ${agents.join(', ')}.`].join('\n')) },
    // GitHub refuses a result with no place.
    locations: [
      {
        physicalLocation: {
          artifactLocation: { uri: uriOf(inRepository(finding.file ?? '.')), uriBaseId: '%SRCROOT%' },
          region: { startLine: finding.line ?? 1 },
        },
      },
    ],
    properties: { agents },
  }));
  const invocations = [{ executionSuccessful: !results.interrupted }];
  return { $schema: SCHEMA, version: '2.1.0', runs: [{ tool: { driver }, invocations, results: found }] };
}
