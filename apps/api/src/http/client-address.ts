import type { IncomingMessage } from 'node:http';
import { isIP } from 'node:net';
import proxyAddr from 'proxy-addr';
import type { Services } from '../session/context.ts';

/** One subscriber has a whole IPv6 /64, so that counts as one address. Undefined if the text is no address. */
export function networkOf(told: string): string | undefined {
  // Some proxies add the client's port.
  const address = (/^\[(.*)\](?::\d+)?$|^([\d.]+):\d+$/.exec(told)?.slice(1).join('') ?? told)
    .replace(/^::ffff:(?=\d+\.)/i, '')
    .replace(/%.*/, '');
  if (isIP(address) !== 6) return isIP(address) ? address : undefined;
  const [head = [], tail = []] = new URL(`http://[${address}]`).hostname
    .slice(1, -1)
    .split('::')
    .map((half) => half.split(':').filter(Boolean));
  const groups = [...head, ...Array(8 - head.length - tail.length).fill('0'), ...tail];
  return `${groups.slice(0, 4).join(':')}::/64`;
}

/** What limits count by: the nearest address, in `X-Forwarded-For` or on the socket, that is no trusted proxy's. */
export function clientAddress({ config }: Pick<Services, 'config'>, incoming: IncomingMessage): string {
  const peer = incoming.socket.remoteAddress;
  return peer ? (networkOf(proxyAddr(incoming, config.isTrustedProxy)) ?? peer) : '';
}
