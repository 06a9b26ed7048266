// Which part of the source may import which. `npm run lint` holds it to this.

/** Each package, and the others that it may import. */
const PACKAGES = {
  'packages/protocol': [],
  'packages/client': ['packages/protocol'],
  'packages/db': ['packages/protocol'],
  'apps/api': ['packages/protocol', 'packages/db'],
  'apps/runner': ['packages/protocol'],
  'apps/console': ['packages/protocol', 'packages/client'],
  'apps/cli': ['packages/protocol', 'packages/client', 'packages/db', 'apps/api', 'apps/runner'],
};

/** Each app's folders, lowest first. One may import only those before it. */
const LAYERS = {
  'apps/api': ['platform', 'identity', 'fleet', 'timeline', 'session', 'delivery', 'http', 'features', 'app'],
  'apps/console': ['lib', 'api', 'ui', 'shared', 'features', 'app'],
  'apps/runner': [
    'os',
    'state',
    'git',
    'transcripts',
    'host',
    'engines',
    'programs',
    'workspaces',
    'checkpoints',
    'restore',
    'roots',
    'timeline',
    'sessions',
    'review',
    'pull-requests',
    'completion',
    'files',
    'pictures',
    'ports',
    'reporting',
    'link',
    'local',
  ],
};

const anyOf = (names) => `(${names.join('|')})`;
const rule = (name, comment, from, to) => ({ name, comment, severity: 'error', from, to });

export default {
  forbidden: [
    rule('no-circle', 'Move what both files need into a third.', {}, { circular: true }),
    rule('no-missing-file', 'This import leads nowhere.', {}, { couldNotResolve: true }),
    ...Object.entries(PACKAGES).map(([own, allowed]) =>
      rule(
        `imports-of-${own}`,
        `${own} may import ${allowed.join(', ') || 'no other package'}.`,
        { path: `^${own}/` },
        { path: '^(apps|packages|tests)/', pathNot: `^${anyOf([own, ...allowed])}/` },
      ),
    ),
    rule(
      'packages-by-name',
      'Import another package by its name, and not by a path into it.',
      { path: '^((?:apps|packages)/[^/]+)/' },
      { path: '^(apps|packages)/', pathNot: '^$1/', dependencyTypes: ['local'] },
    ),
    ...Object.entries(LAYERS).flatMap(([app, layers]) =>
      layers.map((layer, place) =>
        rule(
          `layer-${app}/${layer}`,
          `${layer}/ knows nothing of the layers above it. See docs/architecture.md.`,
          { path: `^${app}/src/${layer}/` },
          { path: `^${app}/src/`, pathNot: `^${app}/src/${anyOf(layers.slice(0, place + 1))}/` },
        ),
      ),
    ),
    rule(
      'engines-through-the-catalog',
      'Ask the `Engine` for it. Only the catalog imports a built-in engine.',
      { path: '^apps/runner/src/', pathNot: '^apps/runner/src/engines/((hook-|adapter-)?catalog\\.ts|[^/]+/)' },
      { path: '^apps/runner/src/engines/[^/]+/', pathNot: '^apps/runner/src/engines/(acp|custom)/' },
    ),
  ],
  options: {
    // An import of a type counts like any other.
    tsPreCompilationDeps: true,
    // Nothing imports a test, so a test is in no circle.
    exclude: { path: '\\.test\\.tsx?$' },
    doNotFollow: { path: 'node_modules' },
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default', 'types'] },
  },
};
