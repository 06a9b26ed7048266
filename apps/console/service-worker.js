// Keeps the console's own files, and shows notifications. It keeps nothing of a person's, and answers for nothing else.
// The build defines `BUILD`: its `id`, and its `files`.

// The scope is the console's root, under whatever path the server is mounted at.
const inConsole = (path) => new URL(path, self.registration.scope).href;

const CACHE_PREFIX = `farhand ${inConsole('')} `;
const cacheName = CACHE_PREFIX + BUILD.id;
const FILES = new Set(BUILD.files.map(inConsole));
const SHELL = inConsole('index.html');
const SESSION_PAGE = /^sessions\/[\da-f-]{36}\/?$/i;
/** Where a person starts. With no network, these list the sessions of which there is a copy. */
const START_PAGE = /^(inbox|sessions)?\/?$/;
const SERVER_DEADLINE_MS = 3000;
/** Of the six connections that a browser makes to a server, the rest are left to the page. */
const DOWNLOADS_AT_ONCE = 2;

/** Storage that fails counts as empty. */
const kept = (url) => caches.match(url, { cacheName, ignoreVary: true }).catch(() => undefined);

async function download(url) {
  const response = await fetch(url, { redirect: 'error' });
  if (!response.ok) throw new Error(`${url} was answered with ${response.status}.`);
  return response;
}

/** The shell goes in last, so one that is served has all of its files. What fails is taken up at the next visit. */
async function keepConsole() {
  if (await kept(SHELL)) return;
  const cache = await caches.open(cacheName);
  const urls = FILES.values();
  async function keepFiles() {
    for (const url of urls) if (!(await kept(url))) await cache.put(url, await download(url));
  }
  await Promise.all(Array.from({ length: DOWNLOADS_AT_ONCE }, keepFiles));
  const shell = await download(SHELL);
  const named = (await shell.clone().text()).match(/assets\/[\w.-]+/g);
  // The server may have been upgraded meanwhile.
  if (named?.every((name) => FILES.has(inConsole(name)))) await cache.put(SHELL, shell);
}

async function dropOtherBuilds() {
  const others = (await caches.keys()).filter((name) => name.startsWith(CACHE_PREFIX) && name !== cacheName);
  await Promise.all(others.map((name) => caches.delete(name)));
}

/** The kept shell stands in for a server that is down, silent or out of reach. */
async function serverFirst(request) {
  const answer = fetch(request);
  const late = new Promise((resolve) => setTimeout(resolve, SERVER_DEADLINE_MS));
  const response = await Promise.race([answer, late]).catch(() => undefined);
  return response && response.status < 500 ? response : ((await kept(SHELL)) ?? answer);
}

const keptFirst = async (url, request) => (await kept(url)) ?? fetch(request);

async function open(url) {
  const windows = await self.clients.matchAll({ type: 'window' });
  // The console takes `org` out of its address, so one that names a session or an ask is matched without it.
  const bare = url.replace(/[?&]org=[^&]*$/, '');
  const there = bare !== inConsole('inbox') && windows.find((client) => client.url === bare);
  const shown = there || (await windows[0]?.navigate(url));
  await (shown ? shown.focus() : self.clients.openWindow(url));
}

self.addEventListener('install', () => self.skipWaiting());
self.addEventListener('activate', (event) => event.waitUntil(dropOtherBuilds().finally(() => self.clients.claim())));

// It is no part of installing, since notifications must neither wait for it nor fail with it.
let keeping;
self.addEventListener('message', (event) => {
  keeping ??= keepConsole()
    .catch((error) => console.warn("The console's files could not be kept.", error))
    .finally(() => {
      keeping = undefined;
    });
  event.waitUntil(keeping);
});

self.addEventListener('fetch', (event) => {
  const { request } = event;
  if (request.method !== 'GET') return;
  if (FILES.has(request.url)) return event.respondWith(keptFirst(request.url, request));
  if (request.mode !== 'navigate') return;
  const path = request.url.slice(inConsole('').length).replace(/[?#].*/, '');
  // A reload asks the server, and so gets a newer console, or the sign-in page of a proxy.
  const isReload = request.cache === 'no-cache' || request.cache === 'reload';
  if (SESSION_PAGE.test(path) && !isReload) event.respondWith(keptFirst(SHELL, request));
  else if (SESSION_PAGE.test(path) || START_PAGE.test(path)) event.respondWith(serverFirst(request));
});

self.addEventListener('push', (event) => {
  const { title, body, tag, path, orgId } = event.data.json();
  const url = new URL(inConsole(path));
  if (orgId) url.searchParams.set('org', orgId);
  const options = { body, tag, icon: inConsole('icon-192.png'), data: url.href };
  event.waitUntil(self.registration.showNotification(title, options));
});

self.addEventListener('notificationclick', (event) => {
  event.notification.close();
  event.waitUntil(open(event.notification.data));
});
