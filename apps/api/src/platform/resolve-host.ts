import type { LookupAddress } from 'node:dns';
import { lookup, Resolver } from 'node:dns/promises';
import { isIP } from 'node:net';

/** Gives one address at least, or rejects. It may outlast the caller's deadline. */
export type Resolve = (hostname: string, isListed: boolean) => Promise<LookupAddress[]>;

const DNS_TRIES = { timeout: 2000, tries: 2 };

const lookUps = new Map<string, Promise<LookupAddress[]>>();

/** Reads the hosts file too. Each look-up holds a thread until it ends, so those of one name share it. */
function askSystem(hostname: string): Promise<LookupAddress[]> {
  const found = lookUps.get(hostname) ?? lookup(hostname, { all: true }).finally(() => lookUps.delete(hostname));
  lookUps.set(hostname, found);
  return found;
}

async function askDns(hostname: string): Promise<LookupAddress[]> {
  const resolver = new Resolver(DNS_TRIES);
  const answers = await Promise.allSettled([resolver.resolve4(hostname), resolver.resolve6(hostname)]);
  const addresses = answers.flatMap((answer) => (answer.status === 'fulfilled' ? answer.value : []));
  if (addresses.length > 0) return addresses.map((address) => ({ address, family: isIP(address) }));
  throw Object.assign(new Error(`${hostname} was not found in DNS.`), { code: 'ENOTFOUND' });
}

/**
 * Node runs only two of the system's look-ups at a time, and they have no deadline. A user's name whose DNS server is
 * silent would hold up every other, the database's included. So only the operator's hosts are looked up that way.
 */
export const resolveHost: Resolve = async (hostname, isListed) => {
  if (isIP(hostname)) return [{ address: hostname, family: isIP(hostname) }];
  return isListed ? askSystem(hostname) : askDns(hostname);
};
