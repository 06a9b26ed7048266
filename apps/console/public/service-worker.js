// It only shows notifications. It caches nothing, so the console is never an old copy of itself.

// The scope is the console's root, under whatever path the server is mounted at.
const inConsole = (path) => new URL(path, self.registration.scope).href;

async function open(url) {
  const windows = await self.clients.matchAll({ type: 'window' });
  const shown = windows.find((client) => client.url === url) ?? (await windows[0]?.navigate(url));
  await (shown ? shown.focus() : self.clients.openWindow(url));
}

self.addEventListener('install', () => self.skipWaiting());
self.addEventListener('activate', (event) => event.waitUntil(self.clients.claim()));

self.addEventListener('push', (event) => {
  const { title, body, tag, path } = event.data.json();
  const options = { body, tag, icon: inConsole('icon-192.png'), data: inConsole(path) };
  event.waitUntil(self.registration.showNotification(title, options));
});

self.addEventListener('notificationclick', (event) => {
  event.notification.close();
  event.waitUntil(open(event.notification.data));
});
