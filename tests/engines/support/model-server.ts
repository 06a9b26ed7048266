import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import {
  type Answer,
  type ModelRequest,
  type Refusal,
  type Script,
  toRequest,
  type Vendor,
  type Wire,
} from './script.ts';
import { chatCompletionsWire } from './wire/chat-completions.ts';
import { generateContentWire } from './wire/generate-content.ts';
import { messagesWire } from './wire/messages.ts';
import { responsesWire } from './wire/responses.ts';

const WIRES: Wire[] = [messagesWire, chatCompletionsWire, responsesWire, generateContentWire];
const FINISH = /"(stop_reason|finish_reason|finishReason)":"|"type":"response\.completed"/;

export interface ModelServer {
  /** The origin, with no path. */
  url: string;
  /** Every request that reached the script, oldest first. */
  requests: ModelRequest[];
  /** Why the vendor refused each of the others. */
  refused: string[];
  /** Those of the latest request. */
  headers: IncomingHttpHeaders;
  /** May be replaced at any time, so that the tests of one file share a server. */
  script: Script;
  close(): Promise<void>;
}

function refuse(response: ServerResponse, { status, message, headers, error, body }: Refusal): void {
  const usual = { 'content-type': 'application/json', 'x-should-retry': 'false', 'retry-after-ms': '10' };
  response.writeHead(status, { ...usual, ...headers });
  response.end(
    JSON.stringify(
      body ?? { type: 'error', error: { type: 'invalid_request_error', code: status, message, ...error } },
    ),
  );
}

async function send(response: ServerResponse, wire: Wire, body: never, answer: Answer): Promise<void> {
  response.writeHead(200, { 'content-type': 'text/event-stream', ...answer.headers });
  for (const frame of wire.frames(answer, randomBytes(6).toString('hex'), body)) {
    if (answer.stall && FINISH.test(JSON.stringify(frame)) && (await answer.stall) === 'cut') break;
    response.write(`${'type' in frame ? `event: ${frame.type}\n` : ''}data: ${JSON.stringify(frame)}\n\n`);
  }
  response.end();
}

/** A model on loopback that answers Claude Code, Codex, Gemini CLI and the chat from one script. */
export async function startModelServer(script: Script = () => 'Done.', vendor?: Vendor): Promise<ModelServer> {
  async function serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const fixed = WIRES.find(({ unstreamed }) => unstreamed?.route.test(incoming.url ?? ''))?.unstreamed;
    if (fixed) {
      response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(fixed.answer));
      return;
    }
    const wire = WIRES.find(({ route }) => incoming.method === 'POST' && route.test(incoming.url ?? ''));
    if (!wire) return refuse(response, { status: 404, message: `Nothing is scripted at ${incoming.url}.` });

    const body = (await json(incoming)) as never;
    const housekeeping = wire.housekeeping(body);
    if (housekeeping) return send(response, wire, body, housekeeping);

    model.headers = incoming.headers;
    const refusal = vendor?.refuse(body);
    if (refusal) {
      model.refused.push(refusal.message);
      return refuse(response, refusal);
    }

    const named = /\/models\/([^:]+):/.exec(incoming.url ?? '')?.[1] ?? (body as { model: string }).model;
    const request = { ...toRequest(wire.turns(body), wire.tools(body), body), model: named };
    model.requests.push(request);
    const reply = await model.script(request);
    const answer = typeof reply === 'string' ? { text: reply } : reply;
    if ('status' in answer) return refuse(response, answer);
    await send(response, wire, body, vendor?.complete(answer, body) ?? answer);
  }

  const server = createServer((incoming, response) => {
    // A 400 is not retried, so a fault in a script shows at once on the CLI's screen.
    serve(incoming, response).catch((error: unknown) =>
      refuse(response, { status: 400, message: `The script failed: ${error}` }),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const model: ModelServer = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests: [],
    refused: [],
    headers: {},
    script,
    async close() {
      server.close();
      server.closeAllConnections();
      await once(server, 'close');
    },
  };
  return model;
}
