// The dev server of the streams benchmark: `node dev-server.js FILE` serves FILE, and a page of 300 small modules.
import { createReadStream, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { pipeline } from 'node:stream';

const [, , file] = process.argv;
/** The page imports 20 modules, and each of those 14 more. */
const [BRANCHES, LEAVES] = [20, 14];
const PADDING = `// ${'x'.repeat(2000)}\n`;
const PAGE = `<!doctype html><link rel="icon" href="data:,"><script type="module">
  ${sumOf(BRANCHES, 'm')}
  window.loaded = { modules: sum, ms: performance.now() };
</script>`;

function sumOf(count, prefix) {
  const names = Array.from({ length: count }, (_, index) => `${prefix}_${index}`);
  return `${names.map((name) => `import ${name} from './${name}.js';`).join('\n')}\nconst sum = ${names.join(' + ') || 0};`;
}

const server = createServer({ noDelay: true }, ({ url }, response) => {
  const [, name, leaf] = url.match(/\/(m_\d+(_\d+)?)\.js$/) ?? [];
  // As Python's and PHP's own servers do.
  if (url.startsWith('/no-keep-alive/')) response.setHeader('connection', 'close');
  if (url === '/file') {
    response.setHeader('content-length', statSync(file).size);
    pipeline(createReadStream(file), response, () => {});
  } else if (name) {
    response.setHeader('content-type', 'text/javascript');
    response.end(`${PADDING}${sumOf(leaf ? 0 : LEAVES, name)}\nexport default sum + 1;`);
  } else response.setHeader('content-type', 'text/html').end(PAGE);
});
server.listen(0, '127.0.0.1', () => writeFileSync('port', String(server.address().port)));
