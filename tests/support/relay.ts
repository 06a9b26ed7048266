import { FaultProxy } from '../faults/support/proxy.ts';

export const ROUND_TRIP_MS = 150;

/** A phone's way to a loopback port: all is late by half a round trip, and a new connection costs a whole one. */
export class Relay {
  readonly proxy: FaultProxy;

  private constructor(proxy: FaultProxy) {
    this.proxy = proxy;
  }

  /** `target` is a port, or an address on 127.0.0.1. */
  static async start(target: number | string, roundTripMs = ROUND_TRIP_MS): Promise<Relay> {
    const proxy = await FaultProxy.start(typeof target === 'number' ? target : Number(new URL(target).port));
    return new Relay(Object.assign(proxy, { delayMs: roundTripMs / 2, shakesHands: true }));
  }

  get port(): number {
    return this.proxy.port;
  }

  /** Cookies take no notice of the port, so a browser that signed in at the server is signed in here too. */
  get url(): string {
    return `http://127.0.0.1:${this.port}`;
  }

  /** No connection carries another byte, and neither end is told. */
  goDead(): void {
    this.proxy.mode = 'silent';
    this.proxy.blackHole();
  }

  /** As after a change of network, only connections that are made from now on work. */
  comeBack(): void {
    this.proxy.mode = 'open';
  }

  close = () => this.proxy.close();
}
