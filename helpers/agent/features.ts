import type { ProviderCli } from '../providers/cli.js';
import type { Provider } from '../providers/provider.js';

/** The fields that a feature cannot do without, by the names that the docs give them. */
function fieldsOf({ cli, tools }: Provider): Record<string, Record<string, unknown>> {
  return {
    skills: { 'cli.skillsDir': cli?.skillsDir },
    edit: { 'tools.edit': tools?.edit !== undefined },
    resume: { 'cli.resume': cli?.resume !== undefined },
    plan: { 'cli.modes.plan': cli?.modes?.plan },
    attach: { 'cli.attach': cli?.attach !== undefined },
    images: { 'cli.attach': cli?.attach !== undefined },
    askUser: { 'cli.choice': cli?.choice, 'tools.askUser': tools?.askUser !== undefined },
    compact: { 'cli.compact': cli?.compact },
  };
}

/** Says what a provider cannot do, and skips the test that needs it. */
export class Features {
  constructor(
    private readonly provider: Provider,
    private readonly skipTest: (reason: string) => void,
  ) {}

  /** Why the feature cannot be had: the provider's own reason, or the field that it has left out. */
  lack(feature: string): string | undefined {
    const fields = Object.entries(fieldsOf(this.provider)[feature] ?? {});
    const [field] = fields.find(([, value]) => !value) ?? [];
    return this.provider.lacks?.[feature] || (field && this.noField(field));
  }

  /** The reason for a skip that is due to a field which the provider has left out. */
  noField(field: string): string {
    return `the provider ${this.provider.name} has no ${field}`;
  }

  /** Ends the test here, also under a runner whose skip returns. */
  skip(reason: string): never {
    this.skipTest(reason);
    throw new Error(`The test cannot go on: ${reason}.`);
  }

  /** What a provider gives for one kind of start. Skips if that is the reason why it cannot be had there. */
  given<Value extends object>(value: Value | { lacks: string }): Value {
    return 'lacks' in value ? this.skip(value.lacks) : value;
  }

  /** Skips unless the provider has the feature. */
  need(feature: string): void {
    const reason = this.lack(feature);
    if (reason) this.skip(reason);
  }

  /** The field of `cli` that describes a feature. Skips unless the provider has the feature. */
  use<Field extends keyof ProviderCli>(feature: string, field: Field): NonNullable<ProviderCli[Field]> {
    this.need(feature);
    return this.field(field);
  }

  /** Skips unless the provider has this field of `cli`. */
  field<Field extends keyof ProviderCli>(field: Field): NonNullable<ProviderCli[Field]> {
    return this.provider.cli?.[field] ?? this.skip(this.noField(`cli.${field}`));
  }
}
