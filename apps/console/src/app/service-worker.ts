/** The worker's downloads must not compete with those of the page that the person is waiting for. */
const AFTER_LOAD_MS = 2000;

async function askToKeepConsole(): Promise<void> {
  const registration = await navigator.serviceWorker.register(new URL('service-worker.js', document.baseURI));
  registration.active?.postMessage('keep');
  await registration.update();
}

/** Has the service worker keep the console's files. A browser has none over plain HTTP, or where storage is refused. */
export function keepConsole(): void {
  if (!('serviceWorker' in navigator)) return;
  const { serviceWorker } = navigator;
  serviceWorker.addEventListener('controllerchange', () => serviceWorker.controller?.postMessage('keep'));
  setTimeout(() => {
    askToKeepConsole().catch((error: unknown) => console.warn('This browser will not keep the console.', error));
  }, AFTER_LOAD_MS);
}
