import type { Protocol } from '../protocols/conversation.js';

/** An API that `E2E_LLM=cloud` can pass requests to. */
export interface Vendor {
  protocols: Protocol[];
  keyVariable: string;
  baseUrl: string;
  /** Asked for in place of a provider's placeholder, unless `E2E_MODEL` is set. */
  model: string;
}

/** The APIs that `E2E_VENDOR` can name. */
export type VendorName = 'anthropic' | 'openai' | 'google';

export const VENDORS: Record<VendorName, Vendor> = {
  anthropic: {
    protocols: ['anthropic'],
    keyVariable: 'ANTHROPIC_API_KEY',
    baseUrl: 'https://api.anthropic.com',
    model: 'claude-haiku-4-5',
  },
  openai: {
    protocols: ['openai-chat', 'openai-responses'],
    keyVariable: 'OPENAI_API_KEY',
    baseUrl: 'https://api.openai.com/v1',
    model: 'gpt-5.4-mini',
  },
  google: {
    protocols: ['gemini'],
    keyVariable: 'GOOGLE_AI_API_KEY',
    baseUrl: 'https://generativelanguage.googleapis.com',
    model: 'gemini-flash-latest',
  },
};
