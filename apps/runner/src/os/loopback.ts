import { lookup } from 'node:dns/promises';
import { BlockList, isIP } from 'node:net';
import { networkInterfaces } from 'node:os';
import { resultWithin } from './result-within.ts';

const LOOKUP_DEADLINE_MS = 2000;
const LOOPBACK = new BlockList();
LOOPBACK.addSubnet('127.0.0.0', 8);
LOOPBACK.addAddress('::1', 'ipv6');

export function isLoopbackAddress(address: string): boolean {
  const family = isIP(address);
  return family !== 0 && LOOPBACK.check(address, family === 4 ? 'ipv4' : 'ipv6');
}

/** Whether a host's name or address leads to this machine. A name that does not resolve leads nowhere. */
export async function isThisMachine(host: string): Promise<boolean> {
  if (/(^|\.)localhost\.?$/i.test(host)) return true;
  const resolving = lookup(host, { all: true }).catch(() => []);
  const found = await resultWithin(LOOKUP_DEADLINE_MS, resolving);
  // A slow resolver must not make a forbidden port reachable.
  if (!found) return true;
  const interfaces = Object.values(networkInterfaces()).flatMap((each) => each ?? []);
  const own = ['0.0.0.0', '::', ...interfaces.map(({ address }) => address)];
  return found.some(({ address }) => isLoopbackAddress(address) || own.includes(address));
}
