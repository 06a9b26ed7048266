import { expect, it } from 'vitest';
import { commandName } from './command-name.ts';

it.for([
  ['vite', ['node', '/home/a b/shop/node_modules/.bin/vite', '--port', '3000']],
  ['vite', ['/usr/bin/node', '--no-warnings', '/shop/node_modules/vite/bin/vite.js']],
  ['next-server', ['next-server (v15.1.0)']],
  ['python3 -m http.server', ['python3', '-u', '-m', 'http.server', '8000']],
  ['python manage.py', ['/shop/.venv/bin/python', 'manage.py', 'runserver']],
  ['uvicorn', ['/shop/.venv/bin/python3.12', '/shop/.venv/bin/uvicorn', 'app:app']],
  ['node server.ts', ['node', '--import', 'tsx', '--env-file=.env', 'src/server.ts']],
  ['deno main.ts', ['deno', 'run', '--allow-net', 'main.ts']],
  ['java shop.jar', ['java', '-Ddb.password=hunter2', '-jar', 'target/shop.jar']],
  ['redis-server', ['/usr/bin/redis-server 127.0.0.1:6379']],
  ['nginx', ['nginx: master process nginx']],
  ['unknown', []],
])('says %s', ([name, commandLine]) => {
  expect(commandName(commandLine)).toBe(name);
});

it.for([
  [['node', 'server.js', 'hunter2']],
  [['node', '-e', 'hunter2']],
  [['node', '--token', 'hunter2.js', 'server.js']],
  [['python3', '-c', 'hunter2']],
  [['redis-server', '--requirepass', 'hunter2']],
  [['/usr/bin/server --key a/hunter2']],
  [['node', 'https://me:hunter2@example.com']],
  [['PASSWORD=hunter2 server']],
])('leaves the secret out of %j', ([commandLine]) => {
  expect(commandName(commandLine)).not.toContain('hunter2');
});
