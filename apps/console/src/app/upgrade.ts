import { socketFailures } from '../api/tab-socket.ts';
import { Store } from '../lib/store.ts';
import { isBackInReach } from '../ui/not-loaded.tsx';

const CHECK_DEADLINE_MS = 10_000;

/** The server has another version of the console than this page. */
export const outdated = new Store(false);

/** A built file's name holds a hash of its content, and the server's page names those that it starts with. */
async function serverHasAnother(): Promise<boolean> {
  const signal = AbortSignal.timeout(CHECK_DEADLINE_MS);
  const response = await fetch(new URL('index.html', document.baseURI), { cache: 'no-store', signal });
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  const names = (await response.text()).match(/\.\/assets\/index-[\w.-]+/g);
  return names?.some((name) => !document.querySelector(`[src="${name}"], [href="${name}"]`)) ?? false;
}

/** Only a return counts, so a file that never comes cannot have the page reload for ever. */
export function followReturns(): void {
  let lacksFile = false;
  const onReturn = (): unknown =>
    lacksFile &&
    serverHasAnother().then(
      () => isBackInReach.set(true),
      () => isBackInReach.set(false),
    );
  addEventListener('vite:preloadError', () => (lacksFile = true));
  addEventListener('online', onReturn);
  addEventListener('offline', () => isBackInReach.set(false));
  socketFailures.subscribe(() => (socketFailures.get() ? isBackInReach.set(false) : onReturn()));
}

/**
 * An outdated page loads itself again: at once if that loses nothing, and else when the person goes to another page.
 * The service worker takes a reload to the server.
 */
export function followUpgrades(onOtherPage: (listener: () => void) => void): void {
  const [load] = performance.getEntriesByType('navigation') as PerformanceNavigationTiming[];
  // Nodes of two versions behind one address would otherwise have a page reload for ever.
  const wasReloaded = load?.type === 'reload';
  let isInUse = false;
  for (const type of ['pointerdown', 'keydown', 'wheel']) {
    addEventListener(type, () => (isInUse = true), { capture: true, passive: true, once: true });
  }

  async function check({ lacksFile = false } = {}): Promise<void> {
    // Where the server is out of reach the page says so, and this is asked again when it is back.
    if (!(await serverHasAnother().catch(() => false))) return;
    outdated.set(true);
    if (lacksFile ? isInUse || !wasReloaded : !isInUse && !wasReloaded) location.reload();
  }

  // A server that restarts ends the socket.
  socketFailures.subscribe(() => socketFailures.get() === 0 && check());
  document.addEventListener('visibilitychange', () => document.hidden || check());
  addEventListener('vite:preloadError', () => check({ lacksFile: true }));
  onOtherPage(() => outdated.get() && location.reload());
  // Otherwise the page has just come from the server.
  if (navigator.serviceWorker?.controller || load?.transferSize === 0) void check();
}
