import { getDefaultAutoSelectFamilyAttemptTimeout, setDefaultAutoSelectFamilyAttemptTimeout } from 'node:net';

/** Enough for a handshake whose first packet was lost. It is also what a dead address costs before the next is tried. */
const ADDRESS_DEADLINE_MS = 2000;

/**
 * Node gives up on each of a name's addresses but the last after 250 ms, so a slow IPv4 address beside a dead IPv6 one
 * never connects. This holds for every connection that the process opens, through any library.
 */
export function allowSlowHandshakes(): void {
  setDefaultAutoSelectFamilyAttemptTimeout(Math.max(getDefaultAutoSelectFamilyAttemptTimeout(), ADDRESS_DEADLINE_MS));
}
