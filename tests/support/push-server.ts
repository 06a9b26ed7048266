import { createECDH, randomBytes, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import ece from 'http_ece';

/** A push service on loopback. It holds each browser's private key, and so reads what that browser would. */
export async function startPushServer() {
  const browsers = new Map();
  const server = createServer(async (request, response) => {
    const browser = browsers.get(request.url);
    const payload = JSON.parse(ece.decrypt(await buffer(request), browser.secrets).toString());
    const [status, headers] = browser.answers.shift() ?? [201];
    browser.tries.push({ payload, headers: request.headers });
    if (status === 201) browser.received.push(payload);
    response.writeHead(status, headers).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  /** `answers` are the statuses and headers of the next responses, after which every push is taken. */
  function addBrowser(...answers) {
    const [path, privateKey, authSecret] = [`/${randomUUID()}`, createECDH('prime256v1'), randomBytes(16)];
    const keys = { p256dh: privateKey.generateKeys('base64url'), auth: authSecret.toString('base64url') };
    const secrets = { version: 'aes128gcm', privateKey, authSecret };
    const browser = { subscription: { endpoint: origin + path, keys }, secrets, answers, tries: [], received: [] };
    browsers.set(path, browser);
    return browser;
  }

  return { origin, addBrowser, close: () => server.close().closeAllConnections() };
}
