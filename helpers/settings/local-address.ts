import net from 'node:net';

const LOCAL_RANGES = [
  '0.0.0.0/32',
  '127.0.0.0/8',
  '10.0.0.0/8',
  '172.16.0.0/12',
  '192.168.0.0/16',
  '::/127',
  'fc00::/7',
];
const familyOf = (address: string): 'ipv4' | 'ipv6' => (net.isIPv4(address) ? 'ipv4' : 'ipv6');

/** On this machine, or on its own network. */
export function isLocal(address: string): boolean {
  const host = new URL(address).hostname.replace(/^\[|\]$/g, '');
  if (!net.isIP(host)) return /^[^.]+$|\.(localhost|local|docker\.internal)$/.test(host);
  const ranges = new net.BlockList();
  for (const [start = '', bits] of LOCAL_RANGES.map((range) => range.split('/')))
    ranges.addSubnet(start, Number(bits), familyOf(start));
  return ranges.check(host, familyOf(host));
}
