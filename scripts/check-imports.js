// Holds the source to `.dependency-cruiser.js`, and finds folders that import each other. The library's own rule for
// folders misses a circle that goes through their subfolders, or through a file beside them.
import { readdirSync } from 'node:fs';
import { cruise, format } from 'dependency-cruiser';
import config from '../.dependency-cruiser.js';

const sources = ['apps', 'packages'].flatMap((top) => readdirSync(top).map((name) => `${top}/${name}/src`));
const { output: result } = await cruise(
  sources,
  { ...config.options, validate: true, ruleSet: config },
  config.options.enhancedResolveOptions,
);
const { output, exitCode } = await format(result, { outputType: 'err-long' });

/** An import counts between the two entries of the one folder where its ends part ways. */
const imports = new Map();
for (const { source, dependencies } of result.modules) {
  for (const { resolved } of dependencies.filter((dependency) => /^(apps|packages)\//.test(dependency.resolved))) {
    const [from, to] = [source.split('/'), resolved.split('/')];
    const depth = from.findIndex((name, place) => name !== to[place]) + 1;
    const [own, other] = [from, to].map((names) => names.slice(0, depth).join('/'));
    imports.set(own, (imports.get(own) ?? new Map()).set(other, `${source} -> ${resolved}`));
  }
}

const visited = new Set();
const circles = [];
function visit(entry, path) {
  const start = path.findIndex((step) => step.entry === entry);
  if (start >= 0) circles.push(path.slice(start));
  if (visited.has(entry)) return;
  visited.add(entry);
  for (const [other, example] of imports.get(entry) ?? []) visit(other, [...path, { entry, example }]);
}
for (const entry of imports.keys()) visit(entry, []);

for (const circle of circles) {
  console.log(`\nThese import each other in a circle: ${circle.map(({ entry }) => entry).join(', ')}`);
  for (const { example } of circle) console.log(`  ${example}`);
}
if (exitCode > 0 || circles.length === 0) console.log(output.trim());
process.exitCode = exitCode > 0 || circles.length > 0 ? 1 : 0;
