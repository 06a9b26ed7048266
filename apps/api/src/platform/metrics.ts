import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';

/** One node's figures. No label holds anybody's id or text. */
export class Metrics {
  readonly registry: Registry = new Registry();
  readonly requests: Histogram<'method' | 'route' | 'status'>;
  readonly events: Counter;

  constructor(node: { runners(): number; timelines(): number; othersReachable(): Promise<boolean> }) {
    const registers = [this.registry];
    collectDefaultMetrics({ register: this.registry });
    const gauge = (name: string, help: string, read: () => number | Promise<number>): Gauge =>
      new Gauge({
        name,
        help,
        registers,
        async collect(): Promise<void> {
          this.set(await read());
        },
      });
    gauge('farhand_runners_connected', 'Runners whose link is on this node.', node.runners);
    gauge('farhand_timelines_watched', 'Sessions and chats that are open through this node.', node.timelines);
    gauge('farhand_cluster_reachable', '0 while this node cannot use its Redis.', async () =>
      Number(await node.othersReachable()),
    );
    this.events = new Counter({ name: 'farhand_events_reported_total', help: 'Events that runners sent.', registers });
    this.requests = new Histogram({
      name: 'farhand_request_seconds',
      help: 'Time until an answer begins.',
      labelNames: ['method', 'route', 'status'],
      registers,
    });
  }
}
