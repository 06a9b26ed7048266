import type { Listener } from '../os/listeners/index.ts';
import { isLoopbackAddress } from '../os/loopback.ts';

/** An IPv6 wildcard usually takes IPv4 too, which is the only way to it where loopback has no IPv6 address. */
function loopbackAddressesOf({ address }: Listener): string[] {
  if (address === '0.0.0.0') return ['127.0.0.1'];
  if (address === '::') return ['::1', '127.0.0.1'];
  return isLoopbackAddress(address) ? [address] : [];
}

/** The kernel gives a connection to a socket with the most specific address. Several sockets may share that. */
function answering<Each extends Listener>(listeners: Each[], address: string): Each[] {
  const boundTo = address.includes(':') ? [address, '::'] : [address, '0.0.0.0', '::'];
  const groups = boundTo.map((bound) => listeners.filter((listener) => listener.address === bound));
  return groups.find((group) => group.length > 0) ?? [];
}

/** Given all the listeners of one port: the loopback addresses at which only a wanted one can answer. */
export function addressesOf<Each extends Listener>(listeners: Each[], isWanted: (each: Each) => boolean): string[] {
  const addresses = new Set(listeners.filter(isWanted).flatMap(loopbackAddressesOf));
  return [...addresses].filter((address) => answering(listeners, address).every(isWanted));
}
