const LOCAL =
  /(?<![\w.@/-])(https?:\/\/)?(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\])(?::(\d+))?(?![\w@-]|[.:]\w)([/?#][^\s<>"`\u2010-\u303f\uff00-\uff65]*)?/gi;
/** The end of a sentence, or a bracket that the address did not open. */
const NOT_ITS_END = /[.,:;!?'*]$|^[^(]*\)$|^[^[]*\]$|\)\)$/;

/** As long as the server takes. */
const MAX_PATH = 2000;

/** `start` and `end` are its place in the text. `address` always has a scheme. */
export type LocalAddress = { start: number; end: number; address: string };

/** The web addresses in a text that are on a machine's own loopback. One that has no scheme needs a port. */
export function findLocalAddresses(text: string): LocalAddress[] {
  return [...text.matchAll(LOCAL)].flatMap(({ 0: whole, 1: scheme, 2: port, 3: rest = '', index: start }) => {
    if (rest.length > MAX_PATH) return [];
    let path = rest;
    while (NOT_ITS_END.test(path)) path = path.slice(0, -1);
    const found = whole.slice(0, whole.length - rest.length) + path;
    const address = scheme ? found : `http://${found}`;
    return (port ? Number(port) < 2 ** 16 : scheme) ? { start, end: start + found.length, address } : [];
  });
}
