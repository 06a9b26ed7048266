import type { Agent, IncomingMessage, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { Failure } from '@farhand/protocol';
import { breakOff } from '@farhand/protocol/streams';
import { createProxyServer, type ProxyServer } from 'httpxy';
import { breakIfStalled } from '../../http/stalled.ts';
import { refuseUpgrade } from './page.ts';

const UPGRADE_DEADLINE_MS = 60_000;

/** The way to one dev server. */
export interface Upstream {
  port: number;
  agent: Agent;
  /** Changes the headers of each of its answers, before they are passed on. */
  rewrite(answer: IncomingMessage): void;
}

function explain(error: NodeJS.ErrnoException, port: number): Failure {
  if (error instanceof Failure) return error;
  const cause = error.code?.startsWith('HPE_')
    ? 'answered with something that is not HTTP'
    : 'hung up without an answer';
  const remedy = 'Look at what it printed. A preview speaks plain HTTP, and `farhand forward` carries anything else.';
  return new Failure('unavailable', `The program on port ${port} ${cause}. ${remedy}`, { cause: error });
}

/** One for each request, so that its events are that request's. The agent decides where it leads, and the target does not. */
function proxyTo({ port, agent }: Upstream): ProxyServer {
  return createProxyServer({ target: `http://localhost:${port}`, agent, upgradeTimeout: UPGRADE_DEADLINE_MS });
}

/** Rejects only while nothing has been answered. After that, a failure breaks the client's connection. */
export async function relayRequest(
  upstream: Upstream,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const { method, headers } = request;
  const isRepeatable = method === 'GET' && !headers['content-length'] && !headers['transfer-encoding'];
  await relayOnce(upstream, request, response)
    .catch((error: unknown) => {
      // The dev server may have closed a kept connection while the request was on its way.
      if (!isRepeatable || response.destroyed || (error as NodeJS.ErrnoException).code !== 'ECONNRESET') throw error;
      return relayOnce(upstream, request, response);
    })
    .catch((error: Error) => {
      throw explain(error, upstream.port);
    });
}

function relayOnce(upstream: Upstream, request: IncomingMessage, response: ServerResponse): Promise<void> {
  return new Promise((resolve, reject) => {
    let answer: IncomingMessage | undefined;
    const proxy = proxyTo(upstream).on('proxyRes', (begun) => {
      answer = begun;
      // They describe the other connection. Without them, an answer of no stated length is chunked, so a cut shows.
      for (const name of ['connection', 'keep-alive']) delete answer.headers[name];
      upstream.rewrite(answer);
      if (!answer.headers['content-length'])
        setImmediate(() => response.headersSent || response.destroyed || response.flushHeaders());
      breakIfStalled(response);
      resolve();
    });
    proxy.on('error', (error) => {
      if (!answer) reject(error);
      else if (!answer.complete) breakOff(response.socket ?? response);
    });
    proxy.web(request, response).then(resolve, reject);
  });
}

export function relayUpgrade(upstream: Upstream, request: IncomingMessage, socket: Socket, head: Buffer): void {
  let isAnswered = false;
  const onAnswer = (answer: IncomingMessage): void => {
    isAnswered = true;
    upstream.rewrite(answer);
  };
  const onError = (error: Error): void => {
    if (isAnswered) breakOff(socket);
    else refuseUpgrade(socket, explain(error, upstream.port));
  };
  proxyTo(upstream)
    .on('proxyReqWs', (sent) => sent.on('upgrade', onAnswer).on('response', onAnswer))
    .on('proxySocket', (stream) => {
      socket.once('close', () => stream.destroy());
      stream.once('close', () => socket.destroySoon());
    })
    .on('error', onError)
    .ws(request, socket, {}, head)
    .catch(onError);
}
