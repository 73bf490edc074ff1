import type { Protocol } from '../protocols/conversation.js';

/** An API that `E2E_LLM=cloud` can pass requests to. */
export interface Vendor {
  protocols: Protocol[];
  /** The first that is set holds the key. */
  keyVariables: string[];
  /** Holds a token for the host in `addressVariables`, to be sent as a bearer's. */
  tokenVariable?: string;
  /** With one of these, its SDK talks to another host, and the key is then that host's. */
  addressVariables: string[];
  baseUrl: string;
  /** A cheap one, which every provider's CLI gets unless `E2E_MODEL` is set. */
  model: string;
}

/** The APIs that `E2E_VENDOR` can name. */
export type VendorName = 'anthropic' | 'openai' | 'google';

export const VENDORS: Record<VendorName, Vendor> = {
  anthropic: {
    protocols: ['anthropic'],
    keyVariables: ['ANTHROPIC_API_KEY'],
    tokenVariable: 'ANTHROPIC_AUTH_TOKEN',
    addressVariables: ['ANTHROPIC_BASE_URL'],
    baseUrl: 'https://api.anthropic.com',
    model: 'claude-haiku-4-5',
  },
  openai: {
    protocols: ['openai-chat', 'openai-responses'],
    keyVariables: ['OPENAI_API_KEY'],
    addressVariables: ['OPENAI_BASE_URL', 'OPENAI_API_BASE'],
    baseUrl: 'https://api.openai.com/v1',
    model: 'gpt-5.4-mini',
  },
  google: {
    protocols: ['gemini'],
    keyVariables: ['GOOGLE_AI_API_KEY', 'GEMINI_API_KEY', 'GOOGLE_API_KEY'],
    addressVariables: ['GOOGLE_GEMINI_BASE_URL'],
    baseUrl: 'https://generativelanguage.googleapis.com',
    model: 'gemini-flash-latest',
  },
};

/** The vendor whose API speaks a protocol. */
export function vendorOf(protocol: Protocol): VendorName {
  return (
    (Object.keys(VENDORS) as VendorName[]).find((name) => VENDORS[name].protocols.includes(protocol)) ??
    'openai'
  );
}

/** Whether a model is of a family that nobody can run on a machine of their own. */
export function isVendorsModel(model: string): boolean {
  return /(^|[/.])(claude-|gpt-[3-9]|chatgpt-|o\d\b|gemini-|text-embedding-)/.test(model);
}
