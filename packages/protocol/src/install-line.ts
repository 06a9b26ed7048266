export function isLoopbackUrl(url: string): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(new URL(url).hostname);
}

/** Whether what passes between this address and another machine can be read and changed on the way. */
export function isExposedUrl(url: string): boolean {
  return !url.startsWith('https:') && !isLoopbackUrl(url);
}

/** One line for sh, bash, zsh or fish, which installs this server's Farhand and pairs the machine. It holds no secret. */
export function installLine(serverUrl: string): string {
  const { origin, pathname } = new URL(serverUrl);
  // Quotes would not keep these from a shell, or from curl's own patterns.
  const path = pathname.replace(/\/+$/, '').replace(/['![\]]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);
  // An empty script would succeed.
  const script = `curl -fsS '${origin}${path}/install/farhand.sh' || echo exit 1`;
  return `sh -c "$(${script})"${isExposedUrl(serverUrl) ? ' sh --allow-http' : ''}`;
}
