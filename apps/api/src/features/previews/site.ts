import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { Failure } from '@farhand/protocol';
import { clientAddress } from '../../http/client-address.ts';
import type { Site } from '../../http/divert.ts';
import { hashSecret } from '../../identity/secrets.ts';
import type { Services } from '../../session/context.ts';
import { cookieFor, cookieIn, type Grant, grantIn, redeemTicket } from './grant.ts';
import { isFromAnotherPage, rewriteAnswer, rewriteRequest } from './headers.ts';
import { TICKET_PATH } from './open.ts';
import { isHostOf, isPreviewHost, sharesOneOrigin } from './origins.ts';
import { refuseUpgrade, showFailure } from './page.ts';
import { relayRequest, relayUpgrade, type Upstream } from './relay.ts';
import { isFromTab, REPLACED_PATH, sendWorker, showSwitch, WORKER_PATH } from './switch.ts';
import { Visit } from './visit.ts';

const REPLACED =
  'You opened another preview, and this address shows one at a time. Open this one again from its session.';

/** All that is served on the origins of previews. None of the API or the console is. */
export class PreviewSite implements Site {
  readonly #services: Services;
  /** By cookie, while each takes new requests. */
  readonly #visits = new Map<string, { grant: Grant; visit: Promise<Visit> }>();

  constructor(services: Services) {
    this.#services = services;
  }

  has({ headers }: IncomingMessage): boolean {
    return isPreviewHost(this.#services.config, headers.host);
  }

  async request(request: IncomingMessage, response: ServerResponse): Promise<void> {
    let consoleUrl = this.#services.config.publicUrl;
    try {
      if (request.method === 'GET' && request.url?.startsWith(`${TICKET_PATH}?`))
        return await this.#redeem(request, response);
      if (request.url === WORKER_PATH) return sendWorker(response);
      if (request.url === REPLACED_PATH) throw new Failure('unauthorized', REPLACED);
      const grant = await this.#grantOf(request);
      consoleUrl += `/sessions/${grant.sessionId}?org=${grant.credential.orgId}`;
      const upstream = await this.#admit(grant, request, response);
      if (upstream) await relayRequest(upstream, request, response);
    } catch (error) {
      showFailure(request, response, this.#asFailure(error), consoleUrl);
    }
  }

  async upgrade(request: IncomingMessage, socket: Socket, head: Buffer): Promise<void> {
    try {
      const upstream = await this.#admit(await this.#grantOf(request), request, socket);
      if (upstream) relayUpgrade(upstream, request, socket, head);
    } catch (error) {
      refuseUpgrade(socket, this.#asFailure(error));
    }
  }

  async #redeem(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const services = this.#services;
    const code = new URLSearchParams(request.url?.slice(TICKET_PATH.length)).get('ticket') ?? '';
    const address = clientAddress(services, request);
    const { grant, path } = await services.limits.exchange(address, code, () => redeemTicket(services, code));
    if (!isHostOf(services.config, grant.origin, request.headers.host))
      throw new Failure('unauthorized', 'This link is for another preview. Open this one from its session.');
    const before = await grantIn(services, cookieIn(services, request.headers.cookie));
    const isSwitch = sharesOneOrigin(services.config) && before?.name !== grant.name;
    const next = new URL(grant.origin + path).href;
    const headers = {
      'Set-Cookie': await cookieFor(services, grant),
      'Cache-Control': 'no-store',
      'Referrer-Policy': 'no-referrer',
      ...(isSwitch && { 'Clear-Site-Data': '"storage"' }),
    };
    if (isSwitch && isFromTab(request)) showSwitch(response, headers, next);
    else response.writeHead(303, { ...headers, Location: next }).end();
  }

  async #grantOf({ headers }: IncomingMessage): Promise<Grant> {
    const cookie = cookieIn(this.#services, headers.cookie);
    const grant = this.#visits.get(cookie)?.grant ?? (await grantIn(this.#services, cookie));
    if (grant && isHostOf(this.#services.config, grant.origin, headers.host)) return grant;
    throw new Failure('unauthorized', 'Open it from its session in Farhand. Its address alone lets nobody in.');
  }

  /** Checks a request and makes it the dev server's. Undefined if its client has left meanwhile. */
  async #admit(grant: Grant, request: IncomingMessage, client: ServerResponse | Socket): Promise<Upstream | undefined> {
    const isShared = sharesOneOrigin(this.#services.config);
    if (isFromAnotherPage(request, grant))
      throw new Failure('origin_not_allowed', 'Another page may only link to a preview.');
    // It would stay, and stand between the browser and every later preview.
    if (isShared && request.headers['service-worker'])
      throw new Failure('forbidden', 'Previews share this address, so none may install a service worker.');
    const visit = await this.#visitOf(cookieIn(this.#services, request.headers.cookie), grant);
    if (client.destroyed) return undefined;
    visit.hold(client);
    rewriteRequest(request.headers, grant);
    return { port: grant.port, agent: visit.agent, rewrite: ({ headers }) => rewriteAnswer(headers, grant, isShared) };
  }

  async #visitOf(cookie: string, grant: Grant): Promise<Visit> {
    if (!this.#visits.has(cookie)) await this.#services.limits.request(hashSecret(cookie));
    const known = this.#visits.get(cookie);
    if (known) return known.visit;
    const visit = Visit.begin(this.#services, grant, () => this.#visits.delete(cookie));
    this.#visits.set(cookie, { grant, visit });
    return visit;
  }

  #asFailure(err: unknown): Failure {
    if (err instanceof Failure) return err;
    this.#services.log.error({ err }, 'a preview failed');
    return new Failure('internal', 'The server failed. Try again; its log has the cause.');
  }
}
