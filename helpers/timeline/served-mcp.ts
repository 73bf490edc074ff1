/** A scripted MCP server, as the starts of programs see it. */
export interface ServedMcp {
  address: { command: string; args: string[] } | { url: string };
  /** When a client last connected, and when one last asked for the tools. */
  seen: { connectedAt: number; listedAt: number };
}
